//! Manifests of any size, in the style of kustomize, and about as compressible as real ones.

use fastrand::Rng;

const WORDS: &str = "the a of to is if when be that this field pod container volume name must may not set \
    specified default optional namespace resource label selector value empty list controller cluster \
    object reference secret key path mode policy number seconds used which will only cannot updated";

#[derive(Clone, Copy, Default)]
pub struct Size {
    /// Each takes about 100 kB.
    pub crds: usize,
    /// ConfigMaps and Roles.
    pub objects: usize,
    /// Each with an account, a Service and a binding.
    pub workloads: usize,
}

/// Two releases differ in their images, and in one entry of each ConfigMap.
pub fn manifests(size: Size, release: usize) -> String {
    let mut random = Rng::with_seed(1);
    let crds: String = (0..size.crds).map(|number| crd(number, &mut random)).collect();
    let objects: String = (0..size.objects).map(|number| plain_object(number, release)).collect();
    crds + &objects
        + &(0..size.workloads).map(|number| workload(number, release)).collect::<String>()
}

pub fn object(api: &str, kind: &str, name: &str, rest: &str) -> String {
    format!(
        "---\napiVersion: {api}\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: demo-system\n{rest}"
    )
}

fn crd(number: usize, random: &mut Rng) -> String {
    let words: Vec<&str> = WORDS.split_whitespace().collect();
    // Real schemas say many things more than once.
    let sentences: Vec<String> = (0..300)
        .map(|_| (0..12).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" "))
        .collect();
    let mut text = format!(
        "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: things{number}.example.com\n\
         spec:\n  group: example.com\n  names:\n    kind: Thing{number}\n    plural: things{number}\n  scope: Namespaced\n  versions:\n  \
         - name: v1\n    served: true\n    storage: true\n    schema:\n      openAPIV3Schema:\n"
    );
    schema(&mut text, 8, 3, &mut || sentences[random.usize(..sentences.len())].clone());
    text
}

fn schema(text: &mut String, indent: usize, depth: usize, sentence: &mut impl FnMut() -> String) {
    let pad = " ".repeat(indent);
    *text += &format!("{pad}description: |-\n{pad}  {}.\n{pad}  {}.\n", sentence(), sentence());
    *text += &if depth == 0 {
        format!("{pad}type: string\n")
    } else {
        format!("{pad}type: object\n{pad}properties:\n")
    };
    for field in (0..7).filter(|_| depth > 0) {
        *text += &format!("{pad}  field{field}:\n");
        schema(text, indent + 4, depth - 1, sentence);
    }
}

fn plain_object(number: usize, release: usize) -> String {
    let name = format!("demo-item{number}");
    if number.is_multiple_of(2) {
        return object(
            "v1",
            "ConfigMap",
            &name,
            &format!("data:\n  peer: demo-app0.demo-system.svc\n  release: r{release}\n"),
        );
    }
    let rules = format!(
        "rules:\n- apiGroups:\n  - example.com\n  resources:\n  - things{number}\n  verbs:\n  - get\n  - list\n"
    );
    object("rbac.authorization.k8s.io/v1", "Role", &name, &rules)
}

fn workload(number: usize, release: usize) -> String {
    let name = format!("demo-app{number}");
    let pods = format!(
        "spec:\n  replicas: 1\n  selector:\n    matchLabels:\n      app: {name}\n  template:\n    metadata:\n      labels:\n        \
         app: {name}\n    spec:\n      serviceAccountName: {name}\n      containers:\n      - name: app\n        \
         image: example.com/app{number}:v{release}\n        args:\n        - --watch-namespace=demo-system\n"
    );
    let binding = format!(
        "roleRef:\n  apiGroup: rbac.authorization.k8s.io\n  kind: ClusterRole\n  name: view\n\
         subjects:\n- kind: ServiceAccount\n  name: {name}\n  namespace: demo-system\n"
    );
    [
        object("apps/v1", "Deployment", &name, &pods),
        object("v1", "ServiceAccount", &name, ""),
        object(
            "v1",
            "Service",
            &name,
            &format!("spec:\n  selector:\n    app: {name}\n  ports:\n  - port: 80\n"),
        ),
        object("rbac.authorization.k8s.io/v1", "RoleBinding", &name, &binding),
    ]
    .concat()
}
