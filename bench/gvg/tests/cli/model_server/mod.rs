//! A scripted model on loopback that speaks all four wire formats, streamed or not, and can fail on request.

mod replies;

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures::{StreamExt, stream};
use gvg_session::Usage;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Anthropic,
    OpenAiChat,
    OpenAiResponses,
    Gemini,
}

/// What the model does with one request.
#[derive(Debug, Clone)]
pub enum Turn {
    /// Tools by name, with their arguments. In the Responses format, `namespace/name` calls into a namespace,
    /// and a string is the input of a custom tool.
    Calls(Vec<(String, Value)>),
    Answer(String),
    Status(u16),
    /// The connection is lost after the first event.
    Cut,
    /// The stream ends well after the first event, without its last ones.
    EndEarly,
    /// The first event comes, and nothing more.
    Hang,
}

#[derive(Debug, Clone)]
pub struct Asked {
    /// Among the requests that call a model, from 0.
    pub number: usize,
    pub wire: Wire,
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Value,
}

#[derive(Default)]
struct Log {
    asked: Vec<Asked>,
    served: Vec<Usage>,
    replies: Vec<(Vec<Value>, Value)>,
}

pub struct ModelServer {
    pub url: String,
    log: Arc<Mutex<Log>>,
    _runtime: Runtime,
}

impl ModelServer {
    pub fn start(script: impl Fn(&Asked) -> Turn + Send + Sync + 'static) -> Self {
        Self::counting(script, distinct_usage)
    }

    /// `count` gives the usage of each reply.
    pub fn counting(
        script: impl Fn(&Asked) -> Turn + Send + Sync + 'static,
        count: impl Fn(&Asked) -> Usage + Send + Sync + 'static,
    ) -> Self {
        let log = Arc::new(Mutex::new(Log::default()));
        let script = Arc::new(move |asked: &Asked| (script(asked), count(asked)));
        let shared = Arc::clone(&log);
        let handle =
            move |uri: Uri, headers, body: Bytes| std::future::ready(respond(&shared, &*script, &uri, headers, &body));
        let (url, runtime) = crate::provider::serve(Router::new().fallback(handle));
        Self { url, log, _runtime: runtime }
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.log.lock().unwrap().asked.clone()
    }

    /// Each reply as events and as one document, whichever of them was sent.
    pub fn replies(&self) -> Vec<(Vec<Value>, Value)> {
        self.log.lock().unwrap().replies.clone()
    }

    /// The usage of each reply that was sent with some, a cut one too.
    pub fn served(&self) -> Vec<Usage> {
        self.log.lock().unwrap().served.clone()
    }
}

/// No two calls and no two fields have the same count, so a mix-up shows.
fn distinct_usage(asked: &Asked) -> Usage {
    let n = asked.number as u64;
    let cache_write_5m = if asked.wire == Wire::Gemini { 0 } else { 2000 + 10 * n };
    Usage { input: 100 + n, cache_write_5m, cache_write_1h: 0, cache_read: 30_000 + 100 * n, output: 40 + n }
}

fn respond(
    log: &Mutex<Log>,
    script: &dyn Fn(&Asked) -> (Turn, Usage),
    uri: &Uri,
    headers: HeaderMap,
    body: &[u8],
) -> Response {
    let wire = match uri.path() {
        path if path.ends_with("/messages") || path.ends_with("awPredict") => Wire::Anthropic,
        path if path.ends_with("/chat/completions") => Wire::OpenAiChat,
        path if path.ends_with("/responses") => Wire::OpenAiResponses,
        path if path.ends_with("enerateContent") => Wire::Gemini,
        path if path.ends_with("okens") => {
            return Json(json!({"input_tokens": 100, "totalTokens": 100})).into_response();
        }
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let Ok(body) = serde_json::from_slice::<Value>(body) else { return StatusCode::BAD_REQUEST.into_response() };
    let is_streamed = body["stream"] == true || uri.path().contains(":stream");
    let asked = {
        let all = &mut log.lock().unwrap().asked;
        all.push(Asked { number: all.len(), wire, uri: uri.clone(), headers, body });
        all[all.len() - 1].clone()
    };
    let (turn, usage) = script(&asked);
    let (text, calls) = match &turn {
        Turn::Status(status) => return error(*status, &asked.headers),
        Turn::Calls(calls) => ("", calls.as_slice()),
        Turn::Answer(text) => (text.as_str(), &[][..]),
        Turn::Cut | Turn::EndEarly | Turn::Hang => ("Half of", &[][..]),
    };

    let (events, document) = replies::Reply { asked: &asked, text, calls, usage }.in_both_forms();
    let mut pieces = if is_streamed { replies::framed(wire, &events) } else { vec![document.to_string()] };
    log.lock().unwrap().replies.push((events, document));
    if matches!(turn, Turn::Calls(_) | Turn::Answer(_)) {
        log.lock().unwrap().served.push(usage);
    } else if is_streamed {
        pieces.truncate(1);
        // Only Anthropic's first event tells what the prompt cost.
        log.lock().unwrap().served.extend((wire == Wire::Anthropic).then_some(Usage { output: 1, ..usage }));
    } else {
        pieces[0].truncate(20);
    }

    let ending = async move {
        match turn {
            Turn::Hang => std::future::pending().await,
            // The pause lets the first event out.
            Turn::Cut => tokio::time::sleep(Duration::from_millis(100)).await,
            _ => return Ok(String::new()),
        }
        Err(io::Error::other("cut"))
    };
    let body = Body::from_stream(stream::iter(pieces).map(Ok).chain(stream::once(ending)));
    ([("content-type", if is_streamed { "text/event-stream" } else { "application/json" })], body).into_response()
}

/// It quotes the key, as some providers do.
fn error(status: u16, headers: &HeaderMap) -> Response {
    let (kind, word) = match status {
        401 => ("authentication_error", "UNAUTHENTICATED"),
        429 => ("rate_limit_error", "RESOURCE_EXHAUSTED"),
        _ => ("api_error", "INTERNAL"),
    };
    let key = ["x-api-key", "x-goog-api-key", "authorization"].into_iter().find_map(|name| headers.get(name));
    let message = format!("as scripted, for {key:?}");
    let body = json!({"type": "error", "error": {"type": kind, "status": word, "code": status, "message": message}});
    (StatusCode::from_u16(status).unwrap(), [("retry-after", "1")], Json(body)).into_response()
}
