"""Teach a policy to imitate a data set's system turns, from the states that a tracker gives it.

ConvLab's ``policy/mle/train.py`` takes only SetSUMBT and TripPy. This runs its trainer with the tracker and the
vectoriser of an RL config, so that PPO can go on from the result with the same config.
"""

import json
from argparse import ArgumentParser
from pathlib import Path
from pkgutil import get_data

import torch
from convlab.policy.mle.loader import PolicyDataVectorizer
from convlab.policy.mle.train import MLE_Trainer
from convlab.util import load_dataset
from convlab.util.custom_util import flatten_acts, get_config, set_seed
from tqdm.auto import tqdm


class TrackedData(PolicyDataVectorizer):
    """One example for each system turn. Nothing is cached, so another checkpoint never meets stale states."""

    def __init__(self, vector, dst, most=None):
        self.most = most
        super().__init__(vector.dataset_name, vector, dst)

    def process_data(self):
        dialogues = load_dataset(self.dataset_name)
        self.data = {
            split: [
                row
                for dialogue in tqdm(dialogues[split][: self.most], split, disable=None)
                for row in self.rows(dialogue)
            ]
            for split in ("train", "validation")
        }
        self.data["test"] = self.data["validation"]  # The trainer asks for it, and never reads it.

    def rows(self, dialogue):
        self.dst.init_session()
        state = self.dst.state
        for turn in dialogue["turns"]:
            state["history"].append([turn["speaker"], turn["utterance"]])
            if turn["speaker"] == "user":
                state = self.dst.update()
                continue
            state["booked"] = turn.get("booked", state["booked"])
            state["terminated"] = turn is dialogue["turns"][-1]
            features, mask = self.vector.state_vectorize(state)
            state["system_action"] = flatten_acts(turn["dialogue_acts"])
            yield {"state": features, "action": self.vector.action_vectorize(state["system_action"]), "mask": mask}


def validation_loss(trainer):
    with torch.no_grad():
        return sum(trainer.policy_loop(batch).item() for batch in trainer.data_valid) / len(trainer.data_valid)


def main():
    settings = json.loads(get_data("convlab.policy.mle", "config.json"))
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("config", help="an RL config, such as examples/rl_config.json")
    parser.add_argument("output", type=Path, help="the folder for supervised.pol.mdl")
    parser.add_argument("--epochs", type=int, default=settings["epoch"])
    parser.add_argument("--dialogues", type=int, help="read at most so many of each split")
    options = parser.parse_args()

    config = get_config(options.config, [])
    vector, dst = config["vectorizer_sys_activated"], config["dst_sys_activated"]
    if not vector.da_dim:
        parser.error(f"{vector.dataset_name} has no system acts to imitate")
    if dst.return_confidence_scores and hasattr(vector, "setup_uncertain_query"):
        vector.setup_uncertain_query(dst.confidence_thresholds)
    vector.use_mask = False  # People take actions that the mask forbids, and the loss for those has no bound.
    options.output.mkdir(parents=True, exist_ok=True)
    set_seed(config["model"]["seed"])
    trainer = MLE_Trainer(TrackedData(vector, dst, options.dialogues), vector, settings)

    best = float("inf")
    for epoch in range(1, options.epochs + 1):
        trainer.imitating()
        loss = validation_loss(trainer)
        print(f"epoch {epoch}: validation loss {loss:.4f}")
        if loss < best:
            best = loss
            trainer.save(str(options.output), epoch)
    print(f'For PPO, set "load_path" in the config to "{options.output.resolve() / "supervised"}"')


if __name__ == "__main__":
    main()
