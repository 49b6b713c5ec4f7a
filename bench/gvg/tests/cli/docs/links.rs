//! The manual is short, and every page can be reached.

use std::path::PathBuf;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::Page;
use crate::context::project;

/// The anchors of a page's headings, as GitHub makes them.
fn anchors(page: &Page) -> Vec<String> {
    let mut events = page.parser();
    let mut anchors = Vec::new();
    while events.any(|event| matches!(event, Event::Start(Tag::Heading { .. }))) {
        let mut title = String::new();
        for event in events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_)))) {
            if let Event::Text(text) | Event::Code(text) = event {
                title += &text.to_lowercase().replace(' ', "-");
            }
        }
        anchors.push(title.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), ""));
    }
    anchors
}

/// The addresses of a page's links and images within the project.
fn links(page: &Page) -> impl Iterator<Item = String> {
    let all = page.parser().filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.to_string()),
        _ => None,
    });
    all.filter(|address| !address.contains("://"))
}

fn file_of(page: &Page) -> PathBuf {
    project().join(&page.path).canonicalize().unwrap()
}

/// The file that a link on `page` leads to, if it exists.
fn target(page: &Page, link: &str) -> Option<PathBuf> {
    match link.split('#').next()? {
        "" => Some(file_of(page)),
        path => file_of(page).parent()?.join(path).canonicalize().ok(),
    }
}

#[test]
fn every_link_and_anchor_resolves() {
    let pages = Page::all();
    let anchors = std::collections::HashMap::<_, _>::from_iter(pages.iter().map(|page| (file_of(page), anchors(page))));
    let resolves = |page: &Page, link: &str| {
        let has = |file, anchor| anchors.get(&file).is_some_and(|all| all.iter().any(|it| it == anchor));
        target(page, link).is_some_and(|file| link.split_once('#').is_none_or(|(_, anchor)| has(file, anchor)))
    };
    let all = pages.iter().flat_map(|page| links(page).map(move |link| (page, link)));
    let broken =
        all.filter(|(page, link)| !resolves(page, link)).map(|(page, link)| format!("{}: {link}\n", page.path));
    let broken = String::from_iter(broken);
    assert!(broken.is_empty(), "{broken}");
}

#[test]
fn every_page_stands_in_a_table_of_contents() {
    let contents = ["README.md", "docs/reference/README.md"].map(Page::read);
    let listed = Vec::from_iter(contents.iter().flat_map(|page| links(page).filter_map(|link| target(page, &link))));
    for page in Page::all().iter().filter(|page| page.path.starts_with("docs/")) {
        assert!(listed.contains(&file_of(page)), "no README links to {}", page.path);
    }
}

#[test]
fn the_manual_has_at_most_12_000_words() {
    let chapters = Page::all().into_iter().filter(Page::is_chapter);
    let words: usize = chapters.map(|page| page.text.split_whitespace().count()).sum();
    assert!((1..=12_000).contains(&words), "it has {words}");
}
