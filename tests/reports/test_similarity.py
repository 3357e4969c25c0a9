import random
import re

from autograder.reports.similarity import CODE, PROSE, Index


def program(seed, lines=25):
    rng = random.Random(seed)
    methods = ["mean", "sum", "std", "min", "max", "dot", "copy", "round", "ravel", "cumsum"]
    return "\n".join(
        f"v{n} = v{rng.randrange(9)}.{rng.choice(methods)}({rng.randrange(99)}) {rng.choice('+-*/')} "
        f"np.{rng.choice(methods)}(v{rng.randrange(9)})"
        for n in range(lines)
    )


def essay(seed, words=60):
    return " ".join(f"word{n}" for n in random.Random(seed).choices(range(300), k=words))


def disguise(code):
    renamed = re.sub(r"\bv(\d+)", r"value_\1", code).replace(" = ", "=")
    return '"""My own work."""\n' + renamed.replace("\n", "  # a step\n\n")


def groups(texts, kind=CODE, starter=()):
    index = Index(kind, starter)
    for n, text in enumerate(texts):
        index.add(n, text)
    return [match.students for match in index.matches()]


def test_a_copy_is_found_through_renaming_comments_layout_and_additions():
    texts = [program(n) for n in range(30)]
    texts[7] = disguise(texts[3])
    texts[20] = program(99, 5) + "\n" + disguise(texts[11])
    assert sorted(groups(texts)) == [(3, 7), (11, 20)]


def test_starter_code_is_ignored_even_in_a_class_of_two():
    starter = program("starter", 80)
    texts = [f"{starter}\n{program(1, 5)}", f"{disguise(starter)}\n{program(2, 5)}"]
    assert groups(texts) == [(0, 1)]
    assert groups(texts, starter=[starter]) == []


def test_what_many_share_is_ignored():
    assert groups([f"{program('obvious', 40)}\n{program(n, 3)}" for n in range(40)]) == []
    assert groups([program("short", 8)] * 300 + [program(n) for n in range(20)]) == []
    assert groups(["The validation set is small, so its error is noisy."] * 2, PROSE) == []


def test_hundreds_of_the_same_long_work_are_one_group():
    assert groups([program("long", 60)] * 300 + [program(n) for n in range(20)]) == [tuple(range(300))]


def test_a_lightly_reworded_answer_is_found_and_a_quoted_prompt_is_not():
    prompt = essay("prompt", 100)
    texts = [f"{prompt} {essay(n)}" if n < 2 else essay(n) for n in range(20)]
    texts[9] = "Clearly, " + texts[4].upper().replace(" ", " really ", 2)
    assert groups(texts, PROSE, [prompt]) == [(4, 9)]


def test_comparing_marks_the_shared_lines_and_not_the_starter():
    starter, shared, own = "import numpy as np", program(1, 6), program(2, 4)
    lines = Index(CODE, [starter]).compare(f"{starter}\n{shared}\n{own}", disguise(shared))
    assert [line for line, same in lines if same] == shared.split("\n")
    assert len(lines) == 11
