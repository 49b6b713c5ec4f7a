//! Run records to tables, in Markdown and JSON.
