"""Times signing, BLAKE3 and a model's manifest from Python. It needs PyTorch, and takes a card if there is one."""

import statistics
import timeit
from collections.abc import Callable

import hashgrove
import torch


def seconds(work: Callable[[], object], warm_ups: int = 1) -> float:
    return statistics.median(timeit.repeat(work, number=1, repeat=warm_ups + 3)[warm_ups:])


def main() -> None:
    device, gibibytes, count = ("cuda", 16, 1 << 17) if torch.cuda.is_available() else ("cpu", 1, 1 << 9)
    print(torch.cuda.get_device_name() if device == "cuda" else "the CPU")

    key, messages = hashgrove.generate_key("slh-dsa-sha2-128f"), [bytes(32)] * count
    # These earn the key the top layers that it has in `hashgrove bench --op sign-one-key`.
    elapsed = seconds(lambda: hashgrove.sign(key, messages), warm_ups=8)
    print(f"sign, one key: {count / elapsed:,.0f} a second")

    weights = torch.ones(gibibytes << 29, dtype=torch.bfloat16, device=device)
    part, once = weights[: len(weights) // 4], hashgrove.Engine(check="sample")
    print(f"blake3, check=sample: {part.nbytes / seconds(lambda: once.blake3(part)) / 1e9:,.1f} GB/s")

    tensors = {f"layer.{number}": tensor for number, tensor in enumerate(weights.chunk(300))}
    elapsed = seconds(lambda: hashgrove.tensor_manifest(tensors))
    print(f"tensor_manifest, {gibibytes} GiB in {len(tensors)} tensors: {1000 * elapsed:.1f} ms")


if __name__ == "__main__":
    main()
