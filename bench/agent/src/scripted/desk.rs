//! The policy's only way to the world. Calls that are awaited together go out in one turn, as parallel calls.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use gvg_session::{ToolCall, ToolResult};
use serde_json::Value;

pub(super) struct Desk {
    tools: Vec<String>,
    calls: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    /// By tool and arguments: what was asked once is not asked again.
    asked: HashMap<(&'static str, String), Shared<oneshot::Receiver<String>>>,
    unsent: Vec<ToolCall>,
    /// By call id.
    waiting: HashMap<String, oneshot::Sender<String>>,
}

impl Desk {
    pub fn new(tools: Vec<String>) -> Self {
        Self { tools, calls: Mutex::default() }
    }

    pub fn offers(&self, tool: &str) -> bool {
        self.tools.iter().any(|name| name == tool)
    }

    /// The tool's result, or nothing if it refused or is not on offer. Null arguments are left out.
    pub async fn call(&self, tool: &'static str, mut arguments: Value) -> Option<String> {
        if !self.offers(tool) {
            return None;
        }
        arguments.as_object_mut()?.retain(|_, value| !value.is_null());
        let result = {
            let Calls { asked, unsent, waiting } = &mut *self.calls();
            let id = format!("call_{}", asked.len() + 1);
            let entry = asked.entry((tool, arguments.to_string())).or_insert_with(|| {
                let (sender, receiver) = oneshot::channel();
                waiting.insert(id.clone(), sender);
                unsent.push(ToolCall { id, name: tool.into(), arguments: arguments.to_string() });
                receiver.shared()
            });
            entry.clone()
        };
        result.await.ok()
    }

    pub fn take_calls(&self) -> Vec<ToolCall> {
        std::mem::take(&mut self.calls().unsent)
    }

    pub fn deliver(&self, results: &[ToolResult]) {
        for result in results {
            // Dropping the sender tells the caller of an error.
            if let Some(sender) = self.calls().waiting.remove(&result.call_id).filter(|_| !result.is_error) {
                let _ = sender.send(result.text.clone());
            }
        }
    }

    fn calls(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
