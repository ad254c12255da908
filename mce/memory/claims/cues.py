"""The words that hint that a reference is not meant as existing now, in a few families.

A cue decides nothing: `mce.checks.weighing` weighs it with the history. Words are looked up in a table, so
a longer list costs no time. Add a word only if it has that meaning nearly everywhere.
"""

import re
from collections import defaultdict
from itertools import pairwise

from mce.text.dates import ANY_DATE

_STEM = 6

# `_` joins two words, and `*` ends the first six letters of an inflected one.
_WORDS = {
    "gone": "removed moved deleted renamed replaced superseded deprecated retired dropped archived reverted"
    " relocated migrated ported consolidated eliminated inlined obsolete gone no_longer anymore any_more"
    " formerly former previously originally merged_into folded_into absorbed_into removal deletion"
    " absent existed nonexistent not_exist never_exists yet_exist stops_being before_this"
    " vormals ehemal* früher gelöscht entfernt umbenannt verschoben ersetzt veraltet nicht_mehr"
    " anciennement auparavant supprimé supprimée supprimés supprimées renommé renommée déplacé déplacée"
    " remplacé remplacée existe_plus anteriormente eliminado eliminada eliminados removido removida"
    " removidos renombrado renomeado movido reemplazado substituído obsoleto ya_no no_existe não_existe"
    " rimosso rimossa rinominato spostato verwijderd hernoemd usunię* ранее раньше бывший удален удалён"
    " удалена удалены переим* перене* устаре* больше_не silindi kaldırıldı dihapus đã_xóa",
    "planned": "planned proposed not_yet todo be_created be_added be_written will_add will_create will_live"
    " will_introduce would_add to_introduce geplant noch_nicht prévu pas_encore previsto planejado aún_no"
    " todavía_no ainda_não планир*",
    "invented": "hypothetical imagine suppose placeholder naming_convention naming_pattern naming_scheme"
    " example_name example_path por_ejemplo por_exemplo par_exemple zum_beispiel ad_esempio например",
    "transient": "temporary gitignored git_ignored untracked not_committed not_tracked before_merging"
    " if_present when_present if_available it_exists if_exists",
    "elsewhere": "upstream separate_repo separate_repository another_repo other_repo sibling_repo"
    " another_project other_project another_package",
    "past": "was were had did been legacy",
    "against": "no not never avoid without instead nor cannot mistake wrong banned forbidden nicht kein keine"
    " pas jamais nunca não не нельзя",
    # The rest count only in a heading or a lead-in.
    "old": "legacy old dead archive removals deletions renames to_delete to_remove should_remove",
    "plan": "plan proposal future roadmap backlog next_steps to_create new_files of_scope subtasks",
    "bad": "anti_pattern anti_patterns antipattern antipatterns wrong bad incorrect mistakes",
    "sample": "example examples sample samples naming",
    "mock": "example_output sample_output example_input sample_input example_response sample_response"
    " output_example example_conversation example_dialogue",
    "form": "output_format report_format response_format output_template report_template response_template",
    "log": "root_cause history historical changelog retrospective postmortem post_mortem incident"
    " evidence files_changed files_modified files_created files_touched files_updated changes_made"
    " changed_files modified_files created_files touched_files updated_files"
    " what_changed recent_changes this_session migration_guide upgrade_guide",
}
# Scripts without spaces, and signs, are searched for.
_SIGNS = {
    "gone": "削除 廃止 移動 改名 删除 刪除 移除 废弃 重命名 삭제 제거 存在しない リネーム 移行"
    " 不存在 不再 弃用 已删 移至 迁移 取代 폐기 이동됨 旧名 旧称 原名 原先 以前は かつて 예전 이전에는",
    "planned": "予定 未実装 计划 尚未 待实现 예정",
    "invented": "例えば 例如 比如 예를",
    "sample": "例: 例： 示例 예시",
    "past": "していた だった でした しました 했다 했음",
    "against": "ではない 禁止 不要 금지",
    "step": "→ ⇒",
    "bad": "❌ ✗ ✘ 🚫",
}


def _table(lists: dict[str, str]) -> dict[str, set[str]]:
    families = defaultdict(set)
    for family, words in lists.items():
        for word in words.split():
            families[word].add(family)
    return dict(families)


_BY_WORD, _BY_SIGN = _table(_WORDS), _table(_SIGNS)
_SIGN = re.compile("|".join(_BY_SIGN))
_WORD = re.compile(r"[^\W\d_]+")
_DATE = re.compile(rf"{ANY_DATE}|\b(?:PR|[Pp]ull request|[Cc]ommit|[Ss]ession)[ -]#?[0-9a-f]*\d")
_DIGIT = re.compile(r"\d")
# A date that says how fresh a statement is leaves it a statement about the present.
_FRESHNESS = re.compile(
    rf"\b(?:last \w+|updated|verified|checked|modified|as of)\W{{1,4}}(?:on )?{ANY_DATE}", re.IGNORECASE
)


def families_in(prose: str) -> set[str]:
    """The families that have a word in some prose, with `dated` if it names a day, commit or pull request."""
    words = _WORD.findall(prose.lower().replace("n't", " not").replace("n’t", " not"))
    keys = {*words, *map("_".join, pairwise(words)), *(f"{word[:_STEM]}*" for word in words)}
    found = {family for key in keys & _BY_WORD.keys() for family in _BY_WORD[key]}
    if not prose.isascii():
        found.update(family for sign in _SIGN.findall(prose) for family in _BY_SIGN[sign])
    if is_dated(prose):
        found.add("dated")
    return found


def is_dated(prose: str) -> bool:
    """Whether it says when something happened."""
    return bool(_DIGIT.search(prose) and _DATE.search(prose) and _DATE.search(_FRESHNESS.sub("", prose)))
