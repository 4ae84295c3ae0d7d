from convlab_topk_dst.data.dialogues import Dialogue, Exchange
from convlab_topk_dst.evaluation.renamed import became_known, held_out, renamed
from convlab_topk_dst.ontology.slots import Ontology, Slot

ONTOLOGY = Ontology(
    [
        Slot("restaurant", "name", values={"goldenwok": "golden wok", "dontcare": "dontcare"}),
        Slot("restaurant", "food", values={"thai": "thai"}),
        Slot("restaurant", "book time", "time", values={"18:00": "18:00"}),
    ]
)


def test_names_and_times_change_the_same_way_in_any_sample_and_foods_stay():
    state = ONTOLOGY.nest(["golden wok", "thai", "18:00"])
    dialogues = [Dialogue(name, "", [Exchange("", "thai at golden wok, 18:00")], [state], [None]) for name in "ab"]
    labels = ["restaurant/name", "restaurant/food"]
    new = renamed(dialogues, ONTOLOGY, labels)
    assert new[1:] == renamed(dialogues[1:], ONTOLOGY, labels)
    name, food, time = new[0].states[0]["restaurant"].values()
    assert food == "thai" and time != "18:00" and new[0].exchanges[0].user.endswith(f"{name}, {time}")
    assert {name, f"the {name}"} & {entry.lower() for entry in held_out()["restaurant"]}


def test_became_known_counts_unknown_gold_values_only():
    pairs = [
        ("golden dragon", "The Golden Wok"),
        ("golden dragon", "golden dragon"),
        ("golden dragon", "dontcare"),
        ("golden dragon", ""),
        ("golden wok", "golden wok"),
        ("koba|golden wok", "golden wok"),
        ("", "golden wok"),
    ]
    gold = [ONTOLOGY.nest([name, "", "18:07"]) for name, _ in pairs]
    predicted = [ONTOLOGY.nest([name, "", "18:00"]) for _, name in pairs]
    assert became_known([*gold, None], [*predicted, predicted[0]], ONTOLOGY) == (1, 4)
