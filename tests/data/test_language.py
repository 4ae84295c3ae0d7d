import pytest
import toy

from convlab_topk_dst import TrackerError
from convlab_topk_dst.data.dialogues import Dialogue, Exchange, parse_dialogue
from convlab_topk_dst.data.language import require_encodable, require_english


def data(*texts, value=""):
    state = {"cafe": {"name": value}}
    return [Dialogue("", "train", [Exchange("", text)], [state], [None]) for text in texts * 5]


@pytest.mark.parametrize(
    ("texts", "language"),
    [
        (["我想找一家便宜的餐馆。", "好的，谢谢"], "Chinese"),
        (["Мне нужен столик на двоих.", "Да"], "Cyrillic"),
        (["Ich suche ein Hotel in der Stadt.", "Was kostet das Zimmer für eine Nacht?", "ok"], "German"),
        (["Je voudrais une table pour deux.", "Merci."], "French"),
        (["Quiero un hotel barato en el centro."], "Spanish"),
        (["Haluaisin varata pöydän kahdelle hengelle huomiseksi illaksi."], "another language"),
    ],
)
def test_another_language_is_refused_with_an_example(texts, language):
    with pytest.raises(TrackerError, match=f"mine is not in English.*{language}.*such as"):
        require_english(data(*texts), "mine")


@pytest.mark.parametrize(
    "dialogues",
    [
        data("2", "ok", "fri 7pm", "👍", "ship parcel express insured signature required fragile contents"),
        data("La Casa de la Abuela", "la casa de la abuela, 7pm", value="La Casa de la Abuela"),
        data("李小龙", "to 李小龙", value="李小龙"),
        data("Is Le Coin de la Rue open?", "I want a table.", "For two, please.", "Thanks!", "That is all."),
        [parse_dialogue(raw, "toy") for raw in toy.files()["dialogues.json"]],
        [],
    ],
)
def test_terse_english_and_foreign_names_pass(dialogues):
    require_english(dialogues, "mine")


def test_an_encoder_that_lacks_the_words_is_refused():
    def tokens(text):
        return [int(word in ("some", "tea")) for word in text.split()]

    require_encodable(data("some tea now some tea", "12"), "mine", tokens, 0)
    with pytest.raises(TrackerError, match="cannot read mine.*67%"):
        require_encodable(data("tea right now"), "mine", tokens, 0)


@pytest.mark.parametrize("command", ["evaluate", pytest.param("train", marks=pytest.mark.trains)])
def test_the_commands_refuse_before_any_work(cli, tmp_path, command):
    files = toy.files(4)
    for dialogue in files["dialogues.json"]:
        for turn in dialogue["turns"]:
            turn["utterance"] = "Ich möchte bitte einen Tisch."
    archive = toy.write_zip(tmp_path / "data.zip", files)
    output = "--output" if command == "train" else "--predictions"
    cli(command, "--data", archive, output, tmp_path / "out", fails="look like German")
    assert list(tmp_path.iterdir()) == [archive]
