//! One JSON request to a provider, and its answer as one JSON document, even if it came as a stream.

use std::error::Error;
use std::net::IpAddr;
use std::time::Duration;

use gvg_session::{Api, CutReply, Failure, FailureKind};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::Url;
use reqwest::header::{DATE, HeaderMap, HeaderName, HeaderValue, LOCATION, RETRY_AFTER};
use reqwest::redirect::Policy;
use serde_json::Value;

use super::errors::ProviderError;
use super::{Endpoint, EndpointError, Upstream};
use crate::wire::{self, Body, Format, Reading};
use crate::{ModelError, TransientCause};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Far more than any reply, so that only a server gone wrong meets it.
const MOST_BYTES: usize = 32 << 20;

pub(super) struct Client {
    http: reqwest::Client,
    upstream: Upstream,
    format: &'static dyn Format,
    max_output_tokens: u32,
}

impl Client {
    pub fn new(endpoint: &Endpoint) -> Result<Self, EndpointError> {
        let upstream = Upstream::new(&endpoint.base_url, endpoint.gateway.clone())?;
        let http = client(upstream.base(), headers(endpoint)?)?;
        Ok(Self { http, upstream, format: wire::of(endpoint.api), max_output_tokens: endpoint.max_output_tokens })
    }

    pub fn host(&self) -> &str {
        self.upstream.base().host_str().unwrap_or_default()
    }

    pub async fn post(&self, route: &str, mut body: Body) -> Result<Value, ModelError> {
        let url = self.upstream.url(route, &mut body);
        let place = format!("{}{}", url.origin().ascii_serialization(), url.path());
        let mut response = self.http.post(url).json(&body).send().await.map_err(|error| no_response(&place, error))?;
        let status = response.status();
        if status.is_redirection() {
            let target = header(response.headers(), &LOCATION).unwrap_or("another address");
            let message = format!("{place} redirects to {target}. Redirects are not followed: correct the base URL");
            return Err(ModelError::fatal(FailureKind::Rejected, message));
        }
        let mut bytes = Vec::new();
        while bytes.len() <= MOST_BYTES {
            match response.chunk().await {
                Ok(Some(chunk)) => bytes.extend(chunk),
                Err(error) if status.is_success() => {
                    let message = format!("no whole answer from {place}: {}", causes(error));
                    return Err(ModelError::transient(self.cut_off(&bytes), message));
                }
                Ok(None) | Err(_) => break,
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        if status.is_success() && wire::is_stream(&text) {
            return self.joined(&text, &place);
        }
        let error = match serde_json::from_str::<Value>(&text) {
            Ok(answer) if status.is_success() => match ProviderError::inside(&answer) {
                Some(error) => error,
                None => return Ok(answer),
            },
            Ok(answer) => ProviderError::new(status.as_u16(), &answer),
            Err(_) if !status.is_success() => ProviderError::new(status.as_u16(), &text.into()),
            Err(cause) if cause.is_eof() && bytes.len() <= MOST_BYTES => {
                return Err(ModelError::transient(self.cut_off(&bytes), format!("{place} cut its answer off")));
            }
            Err(_) => {
                let message = format!("{place} did not answer in JSON; check the base URL. It sent: {text}");
                return Err(ModelError::fatal(FailureKind::Protocol, message));
            }
        };
        Err(error.into_error(&place, retry_after(response.headers())))
    }

    /// An error after the first token counts is a reply that broke off: it has been charged for, and is asked for again.
    fn joined(&self, stream: &str, place: &str) -> Result<Value, ModelError> {
        let mut reading = Reading::of(self.format, stream);
        let message = match reading.error.take() {
            None if reading.is_whole => return Ok(reading.into_document(self.format)),
            Some(error) if reading.usage.is_err() => return Err(error),
            Some(ModelError::Transient { message, .. } | ModelError::Fatal(Failure { message, .. })) => message,
            Some(ModelError::WindowExceeded) | None => format!("{place} cut its answer off"),
        };
        Err(ModelError::transient(self.cut_off(stream.as_bytes()), message))
    }

    /// A cut-off reply, with its token counts if they are among the bytes received.
    fn cut_off(&self, start: &[u8]) -> TransientCause {
        let start = String::from_utf8_lossy(start);
        let usage = Reading::of(self.format, &start).usage.ok().or_else(|| {
            let (_, rest) = start.rsplit_once(&format!("\"{}\":", self.format.usage_field()))?;
            let counts = serde_json::Deserializer::from_str(rest).into_iter::<Value>().next()?.ok()?;
            self.format.usage(&counts).ok()
        });
        TransientCause::CutOff(CutReply { usage, most_output: self.max_output_tokens.into() })
    }
}

/// A client for the provider at `url`, which sends `headers` with every request.
pub(crate) fn client(url: &Url, headers: HeaderMap) -> Result<reqwest::Client, EndpointError> {
    // This fails only if a crypto provider is already installed, which is fine.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds without cmake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("gvg/", env!("CARGO_PKG_VERSION")))
        .default_headers(headers)
        .connect_timeout(CONNECT_TIMEOUT)
        // A redirect would take the key and the source code to wherever it points.
        .redirect(Policy::none());
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates fails on a machine that has none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| EndpointError::Tls(causes(error)))
}

fn headers(endpoint: &Endpoint) -> Result<HeaderMap, EndpointError> {
    let mut headers = HeaderMap::new();
    if endpoint.api == Api::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    if let Some(key) = endpoint.key() {
        let (name, value) = wire::of(endpoint.api).key_header(key);
        let mut value = HeaderValue::try_from(value).map_err(|_| EndpointError::Key)?;
        value.set_sensitive(true);
        headers.insert(name, value);
    }
    endpoint.gateway.add_headers(&mut headers);
    Ok(headers)
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// The error of a request to `place` that got no response at all.
pub(crate) fn no_response(place: &str, error: reqwest::Error) -> ModelError {
    let cause = if error.is_connect() { TransientCause::Unavailable } else { TransientCause::NoReply };
    let message = format!("no answer from {place}: {}", causes(error));
    // The TLS error is wrapped in I/O errors that hide its type.
    if message.contains("invalid peer certificate") {
        let remedy = "if your company's own CA signed the certificate, name a bundle with its CA \
            certificate in SSL_CERT_FILE; otherwise check the base URL";
        return ModelError::fatal(FailureKind::Rejected, format!("{message} ({remedy})"));
    }
    ModelError::transient(cause, message)
}

/// An error with its causes, and without the URL, whose query may hold a secret.
pub(crate) fn causes(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn header<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name, per_second: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let date = |name| DateTimeParser::new().parse_timestamp(header(headers, name)?).ok();
    let milliseconds = HeaderName::from_static("retry-after-ms");
    let (retry_after, sent) = (RETRY_AFTER, DATE);
    number(&milliseconds, 1000.0).or_else(|| number(&retry_after, 1.0)).or_else(|| {
        // By the server's clock if it shows it, since ours may be off.
        let now = date(&sent).unwrap_or_else(Timestamp::now);
        date(&retry_after)?.duration_since(now).try_into().ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_is_known_by_any_of_its_names() {
        let loopback = |host: &str| is_loopback(&Url::parse(&format!("http://{host}:80")).unwrap());
        for host in ["127.0.0.1", "127.8.0.2", "[::1]", "[::ffff:127.0.0.1]", "LOCALHOST", "llm.localhost.", "0.0.0.0"]
        {
            assert!(loopback(host), "{host}");
        }
        for host in ["192.0.2.1", "localhost.example", "127.0.0.1.example"] {
            assert!(!loopback(host), "{host}");
        }
    }
}
