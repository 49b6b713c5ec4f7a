//! Token counts where no provider reports them, by the o200k_base vocabulary.

const PIECE_BYTES: usize = 64 << 10;

/// Special markers such as `<|endoftext|>` count as ordinary text. A very long text is counted in pieces, which bounds
/// the backtracking of the tokenizer's pattern.
pub fn count_tokens(mut text: &str) -> usize {
    let mut count = 0;
    while !text.is_empty() {
        let (piece, rest) = text.split_at(text.floor_char_boundary(PIECE_BYTES));
        (count, text) = (count + tiktoken_rs::o200k_base_singleton().encode_ordinary(piece).len(), rest);
    }
    count
}
