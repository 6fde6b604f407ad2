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
mod conditions;
mod corpus;
mod corpus_on_a_cluster;
mod crds;
mod dependencies;
mod diff;
mod docs;
mod escapes;
mod expose;
mod expose_parts;
mod findings;
mod folder;
mod images;
mod init;
mod input;
mod install;
mod layers;
mod limits;
mod namespaces;
mod naming;
mod options;
mod options_in_commands;
mod options_of_the_corpus;
mod origins;
mod overlay;
mod persistence;
mod preview;
mod recipes;
mod release;
mod release_size;
mod released;
mod renames;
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
        conditions::tests,
        corpus::tests,
        corpus_on_a_cluster::tests,
        crds::tests,
        dependencies::tests,
        diff::tests,
        docs::tests,
        escapes::tests,
        expose::tests,
        expose_parts::tests,
        findings::tests,
        folder::tests,
        images::tests,
        init::tests,
        input::tests,
        install::tests,
        layers::tests,
        limits::tests,
        namespaces::tests,
        naming::tests,
        options::tests,
        options_in_commands::tests,
        options_of_the_corpus::tests,
        origins::tests,
        overlay::tests,
        persistence::tests,
        preview::tests,
        recipes::tests,
        release::tests,
        release_size::tests,
        released::tests,
        renames::tests,
        round_trip::tests,
        shaping::tests,
        values::tests,
        values_of_the_example::tests,
        verify::tests,
        versions::tests,
        warnings::tests,
        workloads::tests,
    ];
    support::run(modules.iter().flat_map(|tests| tests()).collect());
}
