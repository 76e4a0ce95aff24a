"""A repair and a signed receipt, made in the installed window with no gateway running."""

import json
from contextlib import closing

from tests.packaging.screens import running, wait_for
from tests.packaging.trial.desktop import LOST_LINE, OPENCLAW_PATH, add_forgetful_agent
from tests.packaging.trial.root import HOME, output, say
from tests.support.openclaw.provider import Provider

RECEIPT = f"{HOME}/receipt.json"
# Every dialog's last button is the one that goes on.
YES = ("shift+Tab", "space")


def next_prompt(root, provider, variables, session):
    turn = ["openclaw", "agent", "--local", "--agent", "main", "--session-id", session, "--message", "Hello"]
    output(*root.as_user(*turn, PATH=OPENCLAW_PATH, **variables))
    return provider.chats[-1].prompt


def repair_an_agent(root, screen, session, pictures):
    with closing(Provider()) as provider:
        provider.model = lambda chat: "Noted."
        variables = session | add_forgetful_agent(root, provider)

        say("Real OpenClaw leaves a line of MEMORY.md out of the prompt")
        assert LOST_LINE not in next_prompt(root, provider, variables, "before")
        launch = root.as_user("memlight", DISPLAY=screen.display, **variables)
        with running(launch) as app, screen.pictured_if_stuck(pictures):
            window = screen.wait_for_window(app)
            say("The window repairs that")
            raise_the_budget(screen, window, pictures, "cut")
            say("It saves a receipt")
            save_receipt(root, screen, window, pictures, "cut-repaired")
            screen.press(window, "ctrl+q")
            assert app.wait(120) == 0
        say("OpenClaw now sends the line")
        assert LOST_LINE in next_prompt(root, provider, variables, "after")

    say("The receipt is signed through gnome-keyring, and verifies")
    assert json.loads(root.outside(RECEIPT).read_text())["signature"]
    assert (lights_in(root)["bootstrap"], lights_in(root)["index"]) == ("pass", "pass"), lights_in(root)
    print(output(*root.as_user("memlight", "verify", RECEIPT, **session)), end="")


def raise_the_budget(screen, window, pictures, name):
    screen.wait_until_still(pictures / f"{name}-diagnosis.png")
    screen.press(window, "ctrl+Return")
    confirm(screen, window, pictures, name)


def confirm(screen, window, pictures, name):
    """Says yes to the repair that has just been opened."""
    dialog = screen.wait_for_dialog(window)
    screen.wait_until_still(pictures / f"{name}-preview.png")
    title = screen.title(dialog)
    screen.click_last_button(dialog)
    wait_for("the result", lambda: screen.title(dialog) != title, 300)
    assert screen.title(dialog) == "Done, and confirmed", screen.title(dialog)
    screen.press(dialog, "shift")
    screen.save_picture(pictures / f"{name}-result.png")
    screen.press(dialog, "Escape")
    screen.wait_until_alone(window)


def undo(screen, window, pictures, name):
    screen.press(window, "ctrl+z")
    dialog = screen.wait_for_dialog(window)
    screen.wait_until_still(pictures / f"{name}.png")
    screen.press(dialog, *YES)
    wait_for("the undo", lambda: screen.title(dialog) == "Undone")
    screen.press(dialog, "Escape")
    screen.wait_until_alone(window)


def save_receipt(root, screen, window, pictures, name):
    root.outside(RECEIPT).unlink(missing_ok=True)
    screen.wait_until_still(pictures / f"{name}.png")
    screen.press(window, "ctrl+s")
    dialog = screen.wait_for_dialog(window)
    screen.wait_until_still(pictures / f"{name}-receipt.png")
    screen.press(dialog, *YES)
    screen.press(screen.wait_for_dialog(window, dialog), "ctrl+a")
    screen.xdotool("type", RECEIPT)
    screen.xdotool("key", "Return")
    wait_for("the receipt", root.outside(RECEIPT).exists)
    screen.wait_until_alone(window)


def lights_in(root):
    """Those of the receipt."""
    return {layer["id"]: layer["light"] for layer in json.loads(root.outside(RECEIPT).read_text())["layers"]}
