# For `auto-judge run --workflow`. Any option of `nuggetjudge score` can be a judge setting.
judge_class: nuggetjudge.integrations.autojudge:Judge
create_nuggets: false
create_qrels: false
judge: true
judge_uses_nuggets: true
judge_uses_qrels: false
settings:
  filebase: nuggetjudge
