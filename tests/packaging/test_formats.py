import json
from pathlib import Path
from xml.etree import ElementTree

from conftest import CHECK_SCHEMA, REPOSITORY, TYPO, run


def test_sarif_is_valid_against_its_schema(genpeer, estate, tmp_path):
    packages = json.loads(run("cargo", "metadata", "--locked", "--format-version=1", cwd=REPOSITORY))["packages"]
    [manifest] = [package["manifest_path"] for package in packages if package["name"] == "serde-sarif"]
    schema = Path(manifest).parent / "src/schema.json"
    assert "Version 2.1.0" in json.loads(schema.read_text())["title"]

    def validate(report, code):
        (tmp_path / "report.json").write_text(report)
        run(*CHECK_SCHEMA, "--schemafile", schema, tmp_path / "report.json", cwd=estate, code=code)

    validate(run(genpeer, "lint", "--format", "sarif", cwd=estate), 0)
    (estate / "example/.peering_overrides.yml").write_text(TYPO)
    (estate / "example").rename(estate / "é, 100%")
    report = run(genpeer, "lint", "--format", "sarif", cwd=estate, code=2)
    validate(report, 0)
    validate(report.replace("startLine", "line"), 1)


def test_graphviz_draws_every_link_and_shows_odd_names_as_they_are(genpeer, estate):
    folder = 'a "b" \\N &amp; <c>'
    (estate / "example").rename(estate / folder)
    drawing = run("dot", "-Tsvg", cwd=estate, stdin=run(genpeer, "graph", "--format", "dot", cwd=estate))
    picture = ElementTree.fromstring(drawing)
    texts = {text.text for text in picture.findall(".//{*}text")}
    assert {"uks", "example", folder, "transit-uks", "directory-uks"} <= texts
    assert len(picture.findall(".//{*}g[@class='edge']")) == 2
