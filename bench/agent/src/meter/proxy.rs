//! One request on its way to the provider, and the reply on its way back.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use axum::Json;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{ACCEPT_ENCODING, CONNECTION, CONTENT_LENGTH, HOST, TE, TRANSFER_ENCODING, UPGRADE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use gvg_session::{FailureKind, Usage};
use reqwest::Url;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::reading::{Reading, transient};
use super::wire::Wire;
use crate::ModelError;
use crate::provider::errors::Complaint;
use crate::provider::http::causes;

/// Far more than any request or reply.
const MOST_BYTES: usize = 128 << 20;

pub(super) struct Proxy {
    pub client: reqwest::Client,
    pub upstream: Url,
    pub secret: String,
    pub token_limit: u64,
    pub on_usage: Arc<dyn Fn(Usage) + Send + Sync>,
    pub reading: Mutex<Reading>,
    pub refused: watch::Sender<bool>,
    pub closed: watch::Sender<bool>,
}

struct Exchange {
    proxy: Arc<Proxy>,
    /// Absent for a request that calls no model, such as a count of tokens.
    wire: Option<Wire>,
    started: Instant,
    closed: watch::Receiver<bool>,
}

pub(super) async fn handle(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let (request, body) = request.into_parts();
    let Some(url) = proxy.destination(&request.uri) else { return refusal(StatusCode::NOT_FOUND, "no such run") };
    let Ok(body) = to_bytes(body, MOST_BYTES).await else {
        return refusal(StatusCode::PAYLOAD_TOO_LARGE, "the request is too large, or was cut off");
    };
    let wire = Wire::of(url.path()).filter(|_| !body.is_empty());
    if let Some(wire) = wire {
        let mut reading = proxy.reading();
        if reading.tokens() >= proxy.token_limit {
            proxy.refused.send_replace(true);
            return refusal(StatusCode::BAD_REQUEST, "the run has reached its token limit");
        }
        reading.first_sent.get_or_insert_with(Instant::now);
        reading.offered.extend(serde_json::from_slice(&body).ok().map(|request| wire.tools(&request)));
    }

    let mut headers = end_to_end(request.headers);
    // A compressed reply could not be read on its way.
    headers.remove(ACCEPT_ENCODING);
    let sent = proxy.client.request(request.method, url).headers(headers).body(body).send();
    let mut exchange = Exchange { closed: proxy.closed.subscribe(), proxy, wire, started: Instant::now() };
    let reply = tokio::select! {
        biased;
        () = is_closed(&mut exchange.closed) => return refusal(StatusCode::GONE, "the run is over"),
        reply = sent => reply,
    };
    match reply {
        Err(error) => exchange.bad_gateway(transient, format!("no answer from the provider: {}", causes(error))),
        // The CLI would follow it, and take its key past the meter.
        Ok(reply) if reply.status().is_redirection() => {
            let rejected = |message| ModelError::fatal(FailureKind::Rejected, message);
            exchange.bad_gateway(rejected, "the provider redirects: correct the base URL".to_owned())
        }
        Ok(reply) => {
            let (sender, mut chunks) = mpsc::channel(16);
            let (status, headers) = (reply.status(), end_to_end(reply.headers().clone()));
            tokio::spawn(exchange.relay(reply, sender));
            (status, headers, Body::from_stream(futures::stream::poll_fn(move |context| chunks.poll_recv(context))))
                .into_response()
        }
    }
}

impl Proxy {
    pub fn reading(&self) -> MutexGuard<'_, Reading> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a request goes, if it knows the secret. That is always below the upstream's own path.
    fn destination(&self, uri: &Uri) -> Option<Url> {
        let rest = uri.path().strip_prefix(&self.secret).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        let base = self.upstream.path().trim_end_matches('/');
        let mut url = self.upstream.clone();
        url.set_path(&format!("{base}{rest}"));
        url.set_query(uri.query());
        url.path().strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')).then_some(url)
    }
}

impl Exchange {
    fn bad_gateway(self, error: impl Fn(String) -> ModelError, message: String) -> Response {
        if self.wire.is_some() {
            self.proxy.reading().fail(error(message.clone()));
        }
        refusal(StatusCode::BAD_GATEWAY, &message)
    }

    /// Passes each piece on as it comes. When the CLI leaves, so does the meter, and the provider stops writing.
    async fn relay(mut self, mut reply: reqwest::Response, cli: mpsc::Sender<io::Result<Bytes>>) {
        let (status, mut body) = (reply.status(), Vec::new());
        let pass_on = async {
            while let Some(chunk) = reply.chunk().await.map_err(|error| io::Error::other(causes(error)))? {
                if body.len() < MOST_BYTES {
                    body.extend_from_slice(&chunk);
                }
                drop(cli.send(Ok(chunk)).await);
            }
            io::Result::Ok(())
        };
        let end = tokio::select! {
            end = pass_on => Some(end),
            () = cli.closed() => None,
            () = is_closed(&mut self.closed) => None,
        };
        self.account(status, &String::from_utf8_lossy(&body), end.is_none());
        // The exchange is counted, so the meter need not wait for a CLI that has stopped reading.
        drop(self);
        if let Some(Err(cut)) = end {
            drop(cli.send(Err(cut)).await);
        }
    }

    fn account(&self, status: StatusCode, body: &str, was_left: bool) {
        let Some(wire) = self.wire else { return };
        if !status.is_success() {
            let said = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
            return self.proxy.reading().fail(Complaint::new(status.as_u16(), &said).into_error("the provider", None));
        }
        let (reply, ms) = (wire.read(body), self.started.elapsed().as_millis() as u64);
        let usage = self.proxy.reading().add(reply, ms, was_left);
        usage.inspect(|usage| (self.proxy.on_usage)(*usage));
    }
}

/// An exchange may also be dropped before any reply has come.
impl Drop for Exchange {
    fn drop(&mut self) {
        if self.wire.is_some() {
            let mut reading = self.proxy.reading();
            reading.longest = reading.longest.max(self.started.elapsed());
        }
    }
}

async fn is_closed(closed: &mut watch::Receiver<bool>) {
    drop(closed.wait_for(|closed| *closed).await);
}

/// Without the headers that describe one connection.
fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    for name in [CONNECTION, CONTENT_LENGTH, HOST, TE, TRANSFER_ENCODING, UPGRADE] {
        headers.remove(name);
    }
    headers.remove("keep-alive");
    headers
}

fn refusal(status: StatusCode, message: &str) -> Response {
    let error = json!({"type": "invalid_request_error", "code": status.as_u16(), "message": format!("gvg: {message}")});
    (status, Json(json!({"type": "error", "error": error}))).into_response()
}
