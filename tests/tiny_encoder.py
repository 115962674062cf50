"""The encoder that tests fine-tune, so that none of them downloads one."""

from annotation.ml.random_encoder import save_random_encoder

TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 64,
    "max_position_embeddings": 128,
}
KANA = [chr(code) for code in range(ord("ぁ"), ord("ー") + 1)]
ASCII = [chr(code) for code in range(ord("!"), ord("~") + 1)]


def tiny_encoder(folder, words=(), family="bert"):
    """Build it in `folder` and give its name. It knows ASCII, kana, and `words` with their characters."""
    return save_random_encoder(folder, [*ASCII, *KANA, *words], TINY, family)
