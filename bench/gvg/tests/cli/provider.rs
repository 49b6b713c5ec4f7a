//! A model's provider on loopback, which a test tells how to answer.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::{Json, Router};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;

#[derive(Clone)]
pub struct Request {
    pub headers: HeaderMap,
    pub body: Value,
}

pub struct Provider {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    permits: Arc<Semaphore>,
    _runtime: Runtime,
}

impl Provider {
    /// `answer` gets each request's number, from 0, and its body.
    pub fn start(answer: impl Fn(usize, &Value) -> (u16, Value) + Send + Sync + 'static) -> Self {
        let provider = Self::held(answer);
        provider.release(Semaphore::MAX_PERMITS);
        provider
    }

    /// Takes requests, but answers only as many as have been released.
    pub fn held(answer: impl Fn(usize, &Value) -> (u16, Value) + Send + Sync + 'static) -> Self {
        let (requests, permits) = (Arc::new(Mutex::new(Vec::new())), Arc::new(Semaphore::new(0)));
        let state = (Arc::clone(&requests), Arc::clone(&permits), Arc::new(answer));
        let handle = move |headers: HeaderMap, Json(body): Json<Value>| {
            let (requests, permits, answer) = state.clone();
            async move {
                let number = {
                    let mut requests = requests.lock().unwrap();
                    requests.push(Request { headers, body: body.clone() });
                    requests.len() - 1
                };
                permits.acquire().await.unwrap().forget();
                let (status, body) = answer(number, &body);
                (StatusCode::from_u16(status).unwrap(), [("retry-after", "0")], Json(body))
            }
        };
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        runtime.spawn(axum::serve(listener, Router::new().fallback(handle)).into_future());
        Self { url, requests, permits, _runtime: runtime }
    }

    pub fn release(&self, answers: usize) {
        self.permits.add_permits(answers);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Waits until `count` requests have arrived.
    pub fn await_requests(&self, count: usize) {
        for _ in 0..12_000 {
            if self.requests.lock().unwrap().len() >= count {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        panic!("request {count} never came");
    }
}
