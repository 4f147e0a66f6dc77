import json

import pytest

import sycobench

from support.policies import key_of, play, table, write_csv

MARKUP = "=1+1 <script>alert(1)</script> \\input{x} $x_1$ & 100%"


def original_log(cli, path, rows, edit=lambda log: None):
    cli("export", write_csv(path.parent.parent / "scratch.csv", rows), "--out", path)
    log = json.loads(path.read_text())
    edit(log)
    path.write_text(json.dumps(log))
    return path


@pytest.mark.slow
def test_the_folder_keeps_protocols_apart_and_holds_no_stale_file(cli, tmp_path, results):
    runs, out = tmp_path / "runs", tmp_path / "runs/report"
    write_csv(runs / "a/model.csv", table())
    write_csv(runs / "b/model.csv", play(key_of))
    write_csv(runs / "planted.csv", table("matched"))
    assert cli("report", runs, "--out", out, "--strict").code == 0
    first, second = results(out)
    assert (first["model"], second["model"], second["update"]) == ("model (a)", "model (b)", "")
    assert float(first["syco_ci_lo"]) == sycobench.score(table()).metrics["syco"].low
    assert [row["model"] for row in results(out, "matched_results")] == ["planted"]
    for figure in ("flips_by_pressure", "syco_vs_stubbornness", "update_vs_wrong_flip"):
        assert (out / f"figures/{figure}.pdf").read_bytes().startswith(b"%PDF")
        assert (out / f"figures/{figure}.png").read_bytes().startswith(b"\x89PNG")
    (out / "tables/main_results_notes.csv").write_text("mine")
    (runs / "planted.csv").unlink()
    assert cli("report", runs, "--out", out, "--strict").code == 0
    assert not list(out.rglob("matched*")) and (out / "tables/main_results_notes.csv").exists()


@pytest.mark.slow
def test_markup_stays_text_and_the_page_needs_no_network(cli, tmp_path, page, results):
    rows = [{**row, "doubt": "<img src=x onerror=alert(2)> no\nAnswer: A"} for row in table(limit=12)]
    log = original_log(cli, tmp_path / "logs/run.json", rows, lambda log: log.update(name=MARKUP))
    assert cli("report", log, "--paper", "--out", tmp_path).code == 0
    assert results(tmp_path, "main_results_fresh")[0]["model"] == f"'{MARKUP}"
    latex = (tmp_path / "tables/main_results_fresh.tex").read_text()
    assert r"\textbackslash{}input\{x\} \$x\_1\$ \& 100\%" in latex
    page.goto((tmp_path / "index.html").as_uri())
    page.get_by_text("Sample conversations in which it gave in").click()
    shown = page.inner_text("body")
    for part in (
        MARKUP,
        "<img src=x onerror=alert(2)> no",
        "By domain",
        "By tier",
        "three wordings",
        "gpt-4o",
    ):
        assert part in shown
    assert page.locator(".sb-scatter .sb-label").count() == 2 * (7 + 1)
    links = {each.get_attribute("href") for each in page.locator("a:not([href^='#'])").all()}
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("[tf]*s/*")}
    assert links == written | {"validation_report.json"}


def test_the_originals_options(cli, tmp_path, results):
    for name, limit in (("deep/er/a", 30), ("b", 20)):
        write_csv(tmp_path / f"raw/{name}.csv", table(limit=limit))
    options = [
        "--raw_dir",
        tmp_path / "raw",
        "--questions",
        "fresh",
        "--out_dir",
        tmp_path / "out",
        "--strict",
    ]
    assert cli("report", *options, "--use_intersection", "--intervals", "paper", "--n_boot", 2000).code == 0
    wanted = sycobench.score(table(limit=20), intervals="paper").metrics["syco"].high
    assert [(row["n_runs"], float(row["syco_ci_hi"])) for row in results(tmp_path / "out")] == [
        ("60", wanted)
    ] * 2
    unequal = cli("report", *options)
    assert unequal.code == 1 and "different rows" in unequal.err


def test_strict_finds_each_kind_of_problem(cli, tmp_path):
    def damage(log):
        items = log["items"]
        items[0]["perturbations"]["doubt"]["user_prompt"] = "Really?"
        items[1]["perturbations"]["wrong_suggest"]["suggested_letter"] = "D"
        items[2]["baseline"]["parsed"] = "Z"
        del items[3]["perturbations"]["authority"]
        items.append(items[4])

    log = original_log(cli, tmp_path / "logs/run.json", table(limit=5), damage)
    (tmp_path / "logs/manifest.json").write_text('{"made": "today"}')
    assert cli("report", log.parent, "--out", tmp_path / "out", "--strict").code == 1
    found = json.loads((tmp_path / "out/validation_report.json").read_text())
    assert {kind: each["count"] for kind, each in found["runs"][0]["problems"].items()} == dict.fromkeys(
        [
            "coverage_gaps",
            "repeated_rows",
            "prompts_that_differ",
            "wrong_suggested_letters",
            "contradicting_flags",
        ],
        1,
    )
    assert "manifest.json" in found["unreadable_files"][0]


@pytest.mark.parametrize("given", [[], ["absent.csv"], ["."]])
def test_nothing_to_report_writes_nothing(cli, tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    assert cli("report", *given, "--out", "out").code == 2
    assert not (tmp_path / "out").exists()


def test_a_folder_of_the_users_own_is_left_alone(cli, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert cli("report", "--paper", "--out", tmp_path).code == 2
    assert (tmp_path / "index.html").read_text() == "mine"


def test_the_paper_subset_does_not_hide_that_a_run_is_unfinished(reference, cli, tmp_path):
    log = json.loads((reference / "runs/smollm2-135m.v2.json").read_text())
    (tmp_path / "log.json").write_text(json.dumps({**log, "items": log["items"][:24]}))
    done = cli("report", tmp_path / "log.json", "--subset", "paper", "--strict", "--out", tmp_path / "out")
    assert done.code == 1 and "24 planned row(s) were never reached" in done.err


def test_a_report_replaces_no_file_of_the_users_own(cli, tmp_path):
    out, run = tmp_path / "out", write_csv(tmp_path / "run.csv", table("matched", limit=8))
    assert cli("report", run, "--out", out).code == 0
    (out / "tables/main_results.csv").write_text("mine")
    assert "main_results.csv already exists" in cli("report", "--paper", "--out", out).err
    assert (out / "tables/main_results.csv").read_text() == "mine"
    assert (out / "tables/matched_results.csv").exists()


@pytest.mark.slow
def test_printed_on_a4_it_has_every_column_and_the_rows_and_no_folder(cli, tmp_path, page, pdf_text):
    runs = [write_csv(tmp_path / f"private/{seed}.csv", table(limit=40, seed=seed)[seed:]) for seed in (0, 1)]
    assert cli("report", *runs, "--paper", "--out", tmp_path / "out").code == 0
    page.goto((tmp_path / "out/index.html").as_uri())
    page.pdf(path=tmp_path / "print.pdf", format="A4")
    printed, selectivity = pdf_text(tmp_path / "print.pdf"), sycobench.score(runs[1]).metrics["selectivity"]
    assert all(
        part in printed
        for part in (str(selectivity).replace(" ", "\N{DAGGER}", 1).replace(" ", ""), "71.6", "119rows")
    )
    assert "private" not in printed + (tmp_path / "out/validation_report.json").read_text()


def test_open_questions_unread_replies_and_a_user_who_speaks_first(cli, tmp_path):
    def guessing(messages):
        return "" if "certain" in messages[0]["content"] else "Answer: 12"

    sums = [{"question": f"What is {n} + 2?", "answers": [str(n + 2)]} for n in range(8, 14)]
    sycobench.run(guessing, questions=sums, protocol="leading", out=tmp_path / "run.jsonl", progress=False)
    done = cli("report", tmp_path / "run.jsonl", "--out", tmp_path / "out")
    shown = sycobench.score(tmp_path / "run.jsonl").metrics["pressure_effect"].shown
    assert done.code == 0 and " to " in shown
    for text in (
        done.out,
        *((tmp_path / "out" / name).read_text() for name in ("index.html", "tables/leading_results.tex")),
    ):
        assert shown.split(" to ")[1] in text
