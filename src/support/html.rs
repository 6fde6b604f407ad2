//! The pages that we write. Each is one file, which loads nothing from elsewhere.

use serde::Serialize;
use tera::Context;

use super::diagnostic::{Error, Result};
use super::text_template;

const HEAD: &str = include_str!("../../templates/html/head.html");

/// `body` is a template that reads `page`. Tera escapes all that it prints, by the template's name.
pub fn render(kind: &str, title: &str, body: &str, page: &impl Serialize) -> Result<String> {
    let mut context = Context::from_serialize(page)
        .map_err(|cause| Error::input(format!("cannot make the page of {title}: {cause}")))?;
    context.insert("kind", kind);
    context.insert("title", title);
    text_template::render("page.html", &[HEAD, body].concat(), &context, &[])
}

/// Stored data: a page with this line is ours to replace by another of its kind.
pub fn is_ours(kind: &str, page: &[u8]) -> bool {
    let mark = format!(r#"<meta name="generator" content="kustochart {kind}">"#);
    String::from_utf8_lossy(page).lines().take(5).any(|line| line == mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_ours_and_text_in_it_stays_text() {
        let text = serde_json::json!({"text": "</script>\"'&"});
        let page = render("chart", "<b>", "<p><@ text @></p>", &text).unwrap();
        assert!(page.contains("<title>&lt;b&gt;</title>"));
        assert!(!page.split_once("<p>").unwrap().1.contains("</script>"));
        assert!(is_ours("chart", page.as_bytes()) && !is_ours("repository", page.as_bytes()));
    }
}
