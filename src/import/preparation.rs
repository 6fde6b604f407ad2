//! Gives the layer the fields that the old values land in.

use std::collections::BTreeMap;

use super::layer::Layer;
use super::pins::PinnedImage;
use super::sites::{Form, Site};
use super::units::Unit;
use crate::check::effects::Part;
use crate::kube::{self, Image};
use crate::yaml::{NULL, Node};

/// Gives the layer the fields that the value lands in, and notes the images that the old chart shipped in
/// others' place.
pub fn prepare(unit: &mut Unit, layer: &mut Layer, images: &mut BTreeMap<String, PinnedImage>) {
    // References follow a name or a namespace by themselves.
    for field in ["metadata.name", "metadata.namespace"] {
        if unit.sites.iter().any(|site| site.is_at(field)) {
            unit.sites.retain(|site| site.is_at(field));
            return;
        }
    }
    let mut sites = std::mem::take(&mut unit.sites);
    for site in &mut sites {
        let Some(seen) = unit.before_trial(&site.object) else {
            continue;
        };
        let (object, address) = (&site.object.clone(), &site.address.clone());
        let last_item = address.0.iter().rposition(|part| !matches!(part, Part::Key(_)));
        let item = address.start(last_item.map_or(0, |at| at + 1));
        if !layer.has(object, &item) {
            layer.adopt(object, &seen.written, &item);
        }

        let old = address.find(&seen.written).unwrap_or(&NULL);
        let written = site.written(layer).clone();
        if address.last_key() == "image" && written.as_str().is_some() && !old.text().is_empty() {
            if *old != written {
                let pin =
                    PinnedImage { manifests: written.text().into(), chart: old.text().into() };
                images.insert(Image::split(written.text()).name(), pin);
            }
        } else if matches!(site.form, Form::Between { .. })
            || seen.id.is(kube::SECRET) && written.is_null()
        {
            layer.adopt(object, &seen.written, address);
        } else if site.form == Form::Whole
            && written.is_list()
            && written.has_children()
            && !unit.has_default()
        {
            // The old default, given whole, would take away what the manifests have there.
            site.form = Form::Added;
        } else if site.form == Form::Added
            || site.form == Form::Whole && has_switched_items(layer, site, &unit.default)
        {
            site.form = Form::Added;
            remove_default(layer, site, &unit.default);
            if unit.has_default() {
                layer.order_like(object, old, address);
            }
        }
    }
    unit.sites = sites;
}

/// Whether a list has gained items that a switch adds, which a value that replaces the list would hide.
fn has_switched_items(layer: &Layer, site: &Site, default: &Node) -> bool {
    let original = layer
        .member(&site.object)
        .and_then(|member| site.address.find(&member.original))
        .unwrap_or(&NULL);
    let is_switched = |item: &Node| {
        !original.items().contains(item) && !layer.translate(default).items().contains(item)
    };
    ["args", "env"].contains(&site.address.last_key())
        && site.written(layer).items().iter().any(is_switched)
}

/// What the value adds by default must not be in the manifests too, or no installer could take it away.
fn remove_default(layer: &mut Layer, site: &Site, default: &Node) {
    let address = layer.translate_address(&site.address);
    let Some(root) = layer.root_mut(&site.object) else { return };
    for (child, item) in address.children(default) {
        let child = if let Some(Part::Index(_)) = child.0.last() {
            address.join(Part::Equal(item.clone()))
        } else {
            child
        };
        if let Some(path) = child.path_in(root) {
            root.remove_at(&path);
        }
    }
}
