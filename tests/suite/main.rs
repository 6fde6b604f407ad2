//! End-to-end tests: the real binary in a scratch folder, judged by real Helm and Kubernetes.

#[macro_use]
mod support;

mod archive;
mod bad_input;
mod certificates;
mod chart;
mod cluster;
mod combinations;
mod composition;
mod corpus;
mod corpus_on_a_cluster;
mod crds;
mod dependencies;
mod diff;
mod docs;
mod escapes;
mod expose;
mod findings;
mod folder;
mod images;
mod init;
mod input;
mod install;
mod layers;
mod limits;
mod namespaces;
mod overlay;
mod persistence;
mod preview;
mod recipes;
mod release;
mod release_size;
mod released;
mod round_trip;
mod shaping;
mod values;
mod values_of_the_example;
mod verify;
mod versions;
mod warnings;
mod workloads;

fn main() {
    let modules = [
        archive::tests,
        bad_input::tests,
        certificates::tests,
        chart::tests,
        cluster::tests,
        combinations::tests,
        composition::tests,
        corpus::tests,
        corpus_on_a_cluster::tests,
        crds::tests,
        install::tests,
        preview::tests,
        verify::tests,
        warnings::tests,
        dependencies::tests,
        diff::tests,
        docs::tests,
        escapes::tests,
        expose::tests,
        findings::tests,
        folder::tests,
        overlay::tests,
        recipes::tests,
        shaping::tests,
        images::tests,
        init::tests,
        input::tests,
        layers::tests,
        limits::tests,
        namespaces::tests,
        release::tests,
        persistence::tests,
        release_size::tests,
        released::tests,
        round_trip::tests,
        values::tests,
        values_of_the_example::tests,
        versions::tests,
        workloads::tests,
    ];
    support::run(modules.iter().flat_map(|tests| tests()).collect());
}
