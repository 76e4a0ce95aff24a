from contextlib import closing

from memlight.engine.check.next_step import main_step
from memlight.files import crash_log
from memlight.model.vocabulary import Layer
from memlight.ui.main.instance import Instance


def test_a_second_launch_knocks_on_the_first_however_long_the_path(qtbot, tmp_path):
    folder, knocks = tmp_path / ("long name " * 20), []
    with closing(Instance(folder)) as first:
        first.on_second_launch(lambda: knocks.append(True))
        with closing(Instance(folder)) as second:
            assert (first.is_first, second.is_first) == (True, False)
        qtbot.waitUntil(lambda: knocks == [True])
    with closing(Instance(folder)) as after_the_first_has_gone:
        assert after_the_first_has_gone.is_first


def test_an_unusable_folder_does_not_keep_the_window_shut(tmp_path):
    (tmp_path / "file").touch()
    with closing(Instance(tmp_path / "file" / "folder")) as instance:
        assert instance.is_first


def test_the_crash_log_holds_our_frames_and_nothing_of_the_user(tmp_path, monkeypatch):
    class Leaky:
        @property
        def diagnosis(self):
            raise OSError(f"my secret in {tmp_path}", Layer.FILE)

    try:
        main_step(Leaky())
    except OSError as error:
        monkeypatch.setenv("HOME", str(tmp_path))
        crash_log.note(error)
    logged = crash_log.log_path().read_text()
    assert "OSError" in logged and "memlight.engine.check.next_step" in logged
    assert "secret" not in logged and "/" not in logged and "Leaky" not in logged
