"""Rebuild data/reviews.csv: people's ratings of sentences, beside a language model's verdicts.

    python assets/build_reviews.py FOLDER

FOLDER is Hutto and Gilbert's `hutto_ICWSM_2014`; docs/data.md says where to get it. The sentences
belong to their writers, so they are read here and never saved.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MODEL = "google/flan-t5-small"
PROMPT = "Review: {}\nIs this review positive? Answer yes or no."
RECORDS, VOTES, BATCH = 1_200, 9, 16


def last_column(path: Path) -> dict[str, str]:
    lines = path.read_text(encoding="utf-8-sig").strip().split("\n")
    return {line.split("\t")[0]: line.split("\t")[-1] for line in lines}


def judge(sentences: list[str]) -> np.ndarray:
    """1 where the model finds "yes" a likelier answer than "no"."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL).eval()
    yes, no = (tokenizer(word).input_ids[0] for word in ("yes", "no"))
    verdicts = np.zeros(len(sentences), dtype=int)
    by_length = np.argsort([len(sentence) for sentence in sentences], kind="stable")
    for rows in np.array_split(by_length, len(sentences) // BATCH):
        prompts = [PROMPT.format(sentences[row]) for row in rows]
        inputs = tokenizer(prompts, padding=True, return_tensors="pt")
        start = torch.full((len(rows), 1), model.config.decoder_start_token_id)
        with torch.inference_mode():
            logits = model(**inputs, decoder_input_ids=start).logits[:, 0]
        verdicts[rows] = (logits[:, yes] > logits[:, no]).numpy()
    return verdicts


def main(folder: Path) -> None:
    sentences = last_column(folder / "amazonReviewSnippets_GroundTruth.txt")
    listed = last_column(folder / "amazonReviewSnippets_anonDataRatings.txt")
    rated = {name: json.loads(ratings) for name, ratings in listed.items()}
    names = np.random.default_rng(0).permutation(list(sentences))[:RECORDS]
    praise = (np.array([rated[name] for name in names]) > 0).astype(int)
    # The label comes from the other eleven ratings, so that no vote is marked against itself.
    votes, y_true = praise[:, :VOTES], (praise[:, VOTES:].mean(axis=1) > 0.5).astype(int)
    verdicts = judge([sentences[name] for name in names])
    by_class = np.argsort(y_true, kind="stable")
    halves = np.concatenate([np.sort(by_class[::2]), np.sort(by_class[1::2])])
    rows = [
        f"{y_true[i]},{' '.join(map(str, votes[i]))},{verdicts[i]},{names[i]}\n" for i in halves
    ]
    target = Path(__file__).parent / "data" / "reviews.csv"
    target.write_text("y_true,votes,judge,sentence\n" + "".join(rows), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
