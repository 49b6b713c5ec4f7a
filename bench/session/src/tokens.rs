//! Token counts where no provider reports them, by the o200k_base vocabulary.

/// The tokens of `text`. Special markers such as `<|endoftext|>` count as ordinary text.
pub fn tokenize(text: &str) -> Vec<u32> {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text)
}

pub fn count_tokens(text: &str) -> usize {
    tokenize(text).len()
}
