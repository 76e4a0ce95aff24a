"""A repair and a signed receipt, made in the installed window by keyboard alone."""

import json
from contextlib import closing

from memlight.model.actions import ACTIONS
from memlight.model.vocabulary import Action
from tests.packaging.screens import running, wait_for
from tests.packaging.trial.desktop import LOST_LINE, NODE_FOLDER, add_forgetful_agent
from tests.packaging.trial.root import HOME, output, say
from tests.support.provider import Provider

RECEIPT = f"{HOME}/receipt.json"
# Every dialog's last button is the one that goes on.
YES = ("shift+Tab", "space")


def next_prompt(root, provider, variables, session):
    turn = ["openclaw", "agent", "--local", "--agent", "main", "--session-id", session, "--message", "Hello"]
    output(*root.as_user(*turn, PATH=f"{NODE_FOLDER}:/usr/bin:/bin", **variables))
    return provider.chats[-1].prompt


def repair_an_agent(root, screen, session, pictures):
    with closing(Provider()) as provider:
        provider.model = lambda chat: "Noted."
        variables = session | add_forgetful_agent(root, provider)

        say("Real OpenClaw leaves a line of MEMORY.md out of the prompt")
        assert LOST_LINE not in next_prompt(root, provider, variables, "before")
        with running(root.as_user("memlight", DISPLAY=screen.display, **variables)) as app:
            try:
                window = screen.wait_for_window(app)
                say("The window repairs that")
                raise_the_budget(screen, window, pictures)
                say("It saves a receipt")
                save_receipt(screen, window, pictures)
                wait_for("the receipt", root.outside(RECEIPT).exists)
                screen.wait_until_still(pictures / "6-afterwards.png")
            except AssertionError:
                screen.save_picture(pictures / "stuck.png")
                raise
            screen.press(window, "ctrl+q")
            assert app.wait(120) == 0
        say("OpenClaw now sends the line")
        assert LOST_LINE in next_prompt(root, provider, variables, "after")

    say("The receipt is signed through gnome-keyring, and verifies")
    receipt = json.loads(root.outside(RECEIPT).read_text())
    assert receipt["signature"]
    assert {layer["id"]: layer["light"] for layer in receipt["layers"]}["bootstrap"] in ("pass", "warn")
    print(output(*root.as_user("memlight", "verify", RECEIPT, **session)), end="")


def raise_the_budget(screen, window, pictures):
    screen.wait_until_still(pictures / "1-diagnosis.png")
    screen.press(window, "ctrl+Return")
    dialog = screen.wait_for_dialog(window)
    screen.wait_until_still(pictures / "2-preview.png")
    screen.press(dialog, *YES)
    wait_for("the result", lambda: screen.title(dialog) != ACTIONS[Action.RAISE_BUDGET].title, 900)
    screen.wait_until_still(pictures / "3-result.png")
    assert screen.title(dialog).startswith("Done, and confirmed"), screen.title(dialog)
    screen.press(dialog, "Escape")


def save_receipt(screen, window, pictures):
    screen.wait_until_still(pictures / "4-repaired.png")
    screen.press(window, "ctrl+s")
    dialog = screen.wait_for_dialog(window)
    screen.wait_until_still(pictures / "5-receipt.png")
    screen.press(dialog, *YES)
    screen.press(screen.wait_for_dialog(window, dialog), "ctrl+a")
    screen.xdotool("type", RECEIPT)
    screen.xdotool("key", "Return")
