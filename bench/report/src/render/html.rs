//! A document as one page, and its charts as files. Neither loads anything.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use gvg_base::escape;
use minijinja::value::Value;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, context};
use sha2::{Digest, Sha256};

use super::chart::Chart;
use super::document::Document;
use super::prose::{Piece, pieces};

const SHAPES: &str = include_str!("templates/shapes.jinja");
/// It only adds sorting and filtering. The page's policy lets no other script run.
const SCRIPT: &str = include_str!("templates/page.js");

pub(crate) fn html(document: &Document) -> String {
    let [style, script] =
        [include_str!("templates/page.css"), SCRIPT].map(|text| Value::from_safe_string(text.to_owned()));
    let script_digest = BASE64_STANDARD.encode(Sha256::digest(SCRIPT));
    let template = [SHAPES, include_str!("templates/questions.jinja"), include_str!("templates/page.jinja")].concat();
    render(&template, context! { document, style, script, script_digest })
}

pub(crate) fn svg(chart: &Chart) -> String {
    render(&[SHAPES, include_str!("templates/figure.jinja")].concat(), context! { chart, format => gvg_base::FORMAT })
}

/// Every string is escaped here, so that no template can forget it.
fn render(template: &str, values: Value) -> String {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.add_filter("prose", prose);
    environment.set_formatter(|out, _, value| {
        match value.as_str().filter(|_| !value.is_safe()) {
            Some(text) => out.write_str(&escaped(text))?,
            None => write!(out, "{value}")?,
        }
        Ok(())
    });
    environment.render_str(template, values).expect("the templates fit the document")
}

fn prose(text: &str) -> Value {
    let markup = |piece| match piece {
        Piece::Words(words) => escaped(words),
        Piece::Command(command) => format!("<code>{command}</code>"),
    };
    Value::from_safe_string(pieces(text).into_iter().map(markup).collect())
}

/// XML has no way to write the last two characters.
fn escaped(text: &str) -> String {
    let text = escape::block(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('"', "&quot;").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
