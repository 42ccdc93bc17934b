from sessions_app.demo.builder import DshLog, bash


def pack_of_first_call(app):
    return app.page("/s/s1/pack", e=app.of("s1", "tools")[0]["event"])


def test_backticks_in_an_output_cannot_end_its_code_block(app):
    app.ingest(DshLog().exchange("go", bash("git status -s", "?? ```new.py")))
    assert "````text\n?? ```new.py\n````" in pack_of_first_call(app)


def test_a_pack_needs_a_selected_event(app):
    app.ingest(DshLog().exchange("go", bash("ls")))
    assert app.client.get("/s/s1/pack").status_code == 404


def test_a_pack_masks_secrets(app):
    key = "sk-" + "4f9a1c" * 6
    app.ingest(DshLog().exchange(f"use {key}", bash(f"deploy --key {key}", f"sent {key}")))
    pack = pack_of_first_call(app)
    assert "deploy --key" in pack
    assert "4f9a1c" not in pack
