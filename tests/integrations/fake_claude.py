"""Stands in for `claude -p`: logs each call beside its plan, and does what the plan says."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

plan_file = Path(sys.argv[1])
plan, prompt, log = json.loads(plan_file.read_text()), sys.stdin.read(), plan_file.with_name("calls.jsonl")
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]) if plan.get("hang") else None
with log.open("a") as file:
    call = {"args": sys.argv[2:], "prompt": prompt, "folder": os.listdir(), "child": child and child.pid}
    print(json.dumps(call), file=file)
if child:
    time.sleep(60)
answer = plan.get("retry") if "retry" in plan and "first answer was refused" in prompt else plan.get("answer")
text = answer if isinstance(answer, str) else json.dumps(answer)
print(plan.get("raw") or json.dumps({"type": "result", "result": text, "total_cost_usd": 0.25}))
sys.exit(plan.get("status", 0))
