"""Asks a local vision-language model, with no server, and scores it.

python examples/ask_transformers.py generated/mm-privacy HuggingFaceTB/SmolVLM-256M-Instruct smol.jsonl
"""

import argparse
from collections.abc import Callable
from typing import Any

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

import privforge as pf


def load(name: str) -> Callable[[list[pf.Item]], list[pf.Reply]]:
    processor: Any = AutoProcessor.from_pretrained(name, padding_side="left")
    model: Any = AutoModelForImageTextToText.from_pretrained(name).to("cuda" if torch.cuda.is_available() else "cpu")

    def answer(items: list[pf.Item]) -> list[pf.Reply]:
        inputs = processor.apply_chat_template(
            [item.multimodal_messages for item in items],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            processor_kwargs={"padding": True},
        ).to(model.device)
        generated = model.generate(**inputs, max_new_tokens=items[0].max_tokens, do_sample=False)
        endings = torch.tensor(model.generation_config.eos_token_id, device=model.device)
        return [
            pf.Reply(
                processor.decode(tokens, skip_special_tokens=True), truncated=not torch.isin(tokens, endings).any()
            )
            for tokens in generated[:, inputs["input_ids"].shape[1] :]
        ]

    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("model")
    parser.add_argument("out", help="the responses; a run goes on from what this file holds")
    parser.add_argument("--limit", type=int, default=15, help="how many items for each value of --per")
    parser.add_argument("--per", nargs="+", default=["control"], help="columns, such as attack; default: control")
    parser.add_argument("--batch-size", type=int, default=3)
    args = parser.parse_args()

    responses = pf.ask(
        args.dataset,
        load(args.model),
        out=args.out,
        label=args.model,
        batch_size=args.batch_size,
        filters={"test": "disclosure"},
        limit=args.limit,
        per=args.per,
        max_tokens=100,
    )
    print(pf.score(args.dataset, responses, filters={"test": "disclosure"}))


if __name__ == "__main__":
    main()
