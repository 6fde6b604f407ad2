//! End-to-end tests: the real binary in a scratch folder, judged by real Helm and Kubernetes.

#[macro_use]
mod support;

mod archive;
mod bad_input;
mod bundle;
mod certificates;
mod changes;
mod chart;
mod cluster;
mod combinations;
mod companions;
mod composition;
mod conditions;
mod configuration;
mod core_faults;
mod corpus;
mod corpus_on_a_cluster;
mod crd_changes;
mod crds;
mod damage;
mod dependencies;
mod diff;
mod distribution;
mod docs;
mod embedded_pods;
mod escapes;
mod expose;
mod expose_parts;
mod findings;
mod flags;
mod folder;
mod follow;
mod fuzz;
mod given_values;
mod globals;
mod hand_edits;
mod harness;
mod helpers;
mod images;
mod init;
mod input;
mod install;
mod installers;
mod interface;
mod kept_keys;
mod kube_versions;
mod kubernetes_api;
mod lasting_keys;
mod layers;
mod lifecycle;
mod limits;
mod masking;
mod mirrors;
mod moved_keys;
mod namespaced_rights;
mod namespaces;
mod naming;
mod options;
mod origins;
mod overlay;
mod page;
mod patches;
mod persistence;
mod ports;
mod precedence;
mod preview;
mod readable;
mod recipes;
mod release;
mod release_size;
mod released;
mod renames;
mod review;
mod reviewed_switches;
mod revisions;
mod round_trip;
mod schema_soundness;
mod secrets;
mod sets;
mod shaping;
mod signals;
mod stored_versions;
mod successors;
mod tutorial;
mod updates;
mod upgrades;
mod values;
mod values_of_the_example;
mod variables;
mod verify;
mod versions;
mod warnings;
mod webhooks;
mod working_tree;
mod workloads;

fn main() {
    let modules = [
        archive::tests,
        bad_input::tests,
        bundle::tests,
        certificates::tests,
        changes::tests,
        chart::tests,
        cluster::tests,
        combinations::tests,
        companions::tests,
        composition::tests,
        conditions::tests,
        configuration::tests,
        corpus::tests,
        corpus_on_a_cluster::tests,
        core_faults::tests,
        crd_changes::tests,
        crds::tests,
        damage::tests,
        dependencies::tests,
        diff::tests,
        distribution::tests,
        docs::tests,
        embedded_pods::tests,
        escapes::tests,
        expose::tests,
        expose_parts::tests,
        findings::tests,
        flags::tests,
        folder::tests,
        follow::tests,
        fuzz::tests,
        given_values::tests,
        globals::tests,
        hand_edits::tests,
        harness::tests,
        helpers::tests,
        images::tests,
        init::tests,
        input::tests,
        install::tests,
        installers::tests,
        interface::tests,
        kept_keys::tests,
        kube_versions::tests,
        kubernetes_api::tests,
        lasting_keys::tests,
        layers::tests,
        lifecycle::tests,
        limits::tests,
        masking::tests,
        mirrors::tests,
        moved_keys::tests,
        namespaced_rights::tests,
        namespaces::tests,
        naming::tests,
        options::tests,
        origins::tests,
        overlay::tests,
        page::tests,
        patches::tests,
        persistence::tests,
        ports::tests,
        precedence::tests,
        preview::tests,
        readable::tests,
        recipes::tests,
        release::tests,
        release_size::tests,
        released::tests,
        renames::tests,
        review::tests,
        reviewed_switches::tests,
        revisions::tests,
        round_trip::tests,
        schema_soundness::tests,
        secrets::tests,
        sets::tests,
        shaping::tests,
        signals::tests,
        stored_versions::tests,
        successors::tests,
        tutorial::tests,
        updates::tests,
        upgrades::tests,
        values::tests,
        values_of_the_example::tests,
        variables::tests,
        verify::tests,
        versions::tests,
        warnings::tests,
        webhooks::tests,
        working_tree::tests,
        workloads::tests,
    ];
    support::run(modules.iter().flat_map(|tests| tests()).collect());
}
