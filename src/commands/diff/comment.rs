//! The Markdown of a review: the summary, and then the diff of each object, within the size of a comment.

use crate::chart::markdown;
use crate::check::compat::ChangedObject;

/// GitHub counts characters. Bytes are never fewer.
const MAX_COMMENT: usize = 65_536;
/// For what a workflow puts around the text: a heading with the chart's name, and a link.
const AROUND: usize = 600;
/// For the sentence that says what is left out.
const FOR_NOTE: usize = 800;
const HEADING: &str = "\n### Rendered changes\n";

/// The charts of a project share one comment, in equal parts.
pub fn markdown(summary: String, objects: &[ChangedObject], charts: usize) -> String {
    let size = (MAX_COMMENT / charts.max(1)).saturating_sub(AROUND + FOR_NOTE + HEADING.len());
    let mut text = cut(summary, size);
    if objects.is_empty() {
        return text;
    }
    let mut room = size.saturating_sub(text.len());
    let mut folded =
        Vec::from_iter(objects.iter().map(|object| (object, fold(object))).enumerate());
    // The short ones go first, so that one large CRD does not crowd out all the workloads.
    folded.sort_by_key(|(_, (_, fold))| fold.len());
    let fitting = folded.iter().take_while(|(_, (_, fold))| {
        room.checked_sub(fold.len()).inspect(|left| room = *left).is_some()
    });
    let left_out = folded.split_off(fitting.count());
    folded.sort_by_key(|(position, _)| *position);
    text += HEADING;
    text.extend(folded.into_iter().map(|(_, (_, fold))| fold));
    if !left_out.is_empty() {
        let mut note = format!(
            "\nLeft out, to fit a comment: {} of {} diffs.\n\n",
            left_out.len(),
            objects.len()
        );
        for (at, (_, (object, _))) in left_out.iter().enumerate() {
            let line = format!("- {}\n", markdown::span(&object.id.to_string()));
            if note.len() + line.len() > FOR_NOTE - 150 {
                note += &format!("- and {} more\n", left_out.len() - at);
                break;
            }
            note += &line;
        }
        text += &note;
    }
    text
}

/// Keeps the whole lines that fit, and says how many do not.
pub fn cut(mut text: String, size: usize) -> String {
    if text.len() > size {
        let end = text.as_bytes()[..size].iter().rposition(|byte| *byte == b'\n').unwrap_or(0);
        let lines = text.split_off(end).trim().lines().count();
        text += &format!(
            "\n\nLeft out, to fit this page: {lines} more lines. `kustochart diff --json` has every finding.\n"
        );
    }
    text
}

fn fold(object: &ChangedObject) -> String {
    let code = |text: &str| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        format!("<code>{}</code>", text.replace(char::is_control, " "))
    };
    let diff = object.diff();
    let [added, removed] =
        ['+', '-'].map(|sign| diff.lines().filter(|line| line.starts_with(sign)).count());
    let what = match (&object.old, &object.new) {
        (None, _) => "added".to_owned(),
        (_, None) => "removed".to_owned(),
        _ => format!("+{added} −{removed}"),
    };
    let with =
        object.with.as_ref().map(|setting| format!(" with {}", code(setting))).unwrap_or_default();
    let (name, block) = (code(&object.id.to_string()), markdown::block("diff", &diff));
    format!("\n<details><summary>{name}{with} ({what})</summary>\n\n{block}\n</details>\n")
}
