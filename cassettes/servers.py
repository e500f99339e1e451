"""The two real models behind the recordings, each served on loopback for as long as a recording takes."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

CHAT_MODEL = "ibm-granite/granite-4.0-350m"
_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "model.safetensors")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", **os.environ}  # several spin on each other when the machine is busy


def chat_server(program, gguf_file):
    if not gguf_file.exists():
        print(f"Converting {CHAT_MODEL} to {gguf_file}")
        convert(gguf_file)
    options = ["--alias", f"{CHAT_MODEL}:Q8_0", "--host", "127.0.0.1", "--jinja", "--ctx-size", "4096"]
    return _served([program, "--model", gguf_file, *options, "--parallel", "1", "--threads", "1"])


def decision_server():
    return _served([sys.executable, "-c", "from decision_guards.cli import main; main()", "serve", "local"])


@contextmanager
def _served(command):
    """Run a server on a free port, and give its address once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen([*command, "--port", str(port)], stdout=log, stderr=log, env=_ONE_THREAD)
        try:
            while not _answers(url):
                if server.poll() is not None:
                    log.seek(0)
                    sys.exit(f"{command[0]} stopped:\n{log.read()[-2000:]}")
                time.sleep(0.5)
            yield url
        finally:
            server.terminate()
            server.wait()


def _answers(url):
    try:
        return httpx.get(f"{url}/v1/models", trust_env=False).is_success
    except httpx.TransportError:
        return False


def convert(target):
    """Write the published weights as an 8-bit GGUF file. With attention layers only, it is plain Granite."""
    import gguf
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    folder = Path([hf_hub_download(CHAT_MODEL, name) for name in _FILES][-1]).parent
    config = json.loads((folder / "config.json").read_text())
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "granite")
    for setting, value in _settings(config).items():
        getattr(writer, f"add_{setting}")(value)

    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    tokens = sorted(ids, key=ids.get)
    kinds = {text: "CONTROL" if token["special"] else "USER_DEFINED" for text, token in added.items()}
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType[kinds.get(text, "NORMAL")] for text in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.GRANITE, config["num_hidden_layers"])
    for name, tensor in _as_llama(load_file(folder / "model.safetensors"), _settings(config)["rope_dimension_count"]):
        kind = gguf.GGMLQuantizationType["Q8_0" if tensor.dim() == 2 else "F32"]
        data = gguf.quantize(tensor.float().numpy(), kind)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), data, raw_dtype=kind)
    for write in (writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file):
        write()
    writer.close()
    unfinished.replace(target)


def _settings(config):
    return {
        "attention_scale": config["attention_multiplier"],
        "block_count": config["num_hidden_layers"],
        "context_length": config["max_position_embeddings"],
        "embedding_length": config["hidden_size"],
        "embedding_scale": config["embedding_multiplier"],
        "feed_forward_length": config["shared_intermediate_size"],
        "head_count": config["num_attention_heads"],
        "head_count_kv": config["num_key_value_heads"],
        "layer_norm_rms_eps": config["rms_norm_eps"],
        "logit_scale": config["logits_scaling"],
        "residual_scale": config["residual_multiplier"],
        "rope_dimension_count": config["hidden_size"] // config["num_attention_heads"],
        "rope_freq_base": config["rope_theta"],
        "tokenizer_model": "gpt2",
        "tokenizer_pre": "dbrx",
    }


def _as_llama(tensors, head_size):
    """The tensors under Llama's names and in llama.cpp's layout."""
    for name, tensor in tensors.items():
        if "shared_mlp.input_linear" in name:  # the gate and the up projection, stacked
            for part, half in zip(("gate", "up"), tensor.chunk(2), strict=True):
                yield name.replace("shared_mlp.input_linear", f"mlp.{part}_proj"), half
        elif name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp rotates neighbouring rows, not halves
            yield name, tensor.unflatten(0, (-1, 2, head_size // 2)).transpose(1, 2).flatten(0, 2)
        else:
            yield name.replace("shared_mlp.output_linear", "mlp.down_proj"), tensor
