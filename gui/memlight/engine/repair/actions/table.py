from collections.abc import Callable, Mapping

from memlight.engine.repair.actions import file, index, records, scope, search, startup, trust, workspace
from memlight.engine.repair.plan.planner import Planner
from memlight.model.vocabulary import Action

PLANNERS: Mapping[Action, Callable[[Planner], str]] = {
    Action.POINT_WORKSPACE: workspace.point_workspace,
    Action.MIGRATE_WORKSPACE: workspace.migrate_workspace,
    Action.CONFIRM_WORKSPACE: workspace.confirm_workspace,
    Action.CREATE_MEMORY: file.create_memory,
    Action.DECLARE_NO_MEMORY: file.declare_no_memory,
    Action.RESTORE_MEMORY: file.restore_memory,
    Action.REPLACE_ALIAS: file.replace_alias,
    Action.CONVERT_TEXT: file.convert_text,
    Action.RESTORE_RECORD: records.restore_record,
    Action.ACCEPT_RECORD: records.accept_record,
    Action.SAVE_RECORD: records.save_record,
    Action.RENEW_RECORD: records.renew_record,
    Action.RETIRE_RECORD: records.retire_record,
    Action.MOVE_RECORD: records.move_record,
    Action.RAISE_BUDGET: startup.raise_budget,
    Action.CURATE_MEMORY: startup.curate_memory,
    Action.ENABLE_BOOTSTRAP: startup.enable_bootstrap,
    Action.REVIEW_AND_TRUST: trust.review_and_trust,
    Action.STOP_DREAMING: trust.stop_dreaming,
    Action.CLOSE_LEAK: scope.close_leak,
    Action.SYNC_INDEX: index.sync_index,
    Action.REBUILD_INDEX: index.rebuild_index,
    Action.ADOPT_NOTES: index.adopt_notes,
    Action.DISMISS_NOTES: index.dismiss_notes,
    Action.ENABLE_SEARCH: search.enable_search,
    Action.USE_KEYWORD_SEARCH: search.use_keyword_search,
    Action.RESTART_GATEWAY: search.restart_gateway,
    Action.TUNE_SEARCH: search.tune_search,
    Action.KEEP_PASSAGE: search.keep_passage,
    Action.MARK_SUPERSEDED: search.mark_superseded,
}
