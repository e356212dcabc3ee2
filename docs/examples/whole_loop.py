"""Drive Glossa's whole loop by token: upload, label, train, accept a proposal, freeze again.

    python whole_loop.py http://127.0.0.1:8000 STUDY PHOTOS MASKS

GLOSSA_TOKEN is the token of someone who is lead and annotator in STUDY, which was made from the
tongue template. MASKS holds NAME.png for some of the photos in PHOTOS.
"""

import os
import sys
import time
from pathlib import Path
from typing import Any

import httpx

QUESTION = "tongue_mask"
BATCH = 20

address, study, photos, masks = sys.argv[1:]
client = httpx.Client(
    base_url=f"{address}/api/studies/{study}/",
    headers={"Authorization": f"Bearer {os.environ['GLOSSA_TOKEN']}"},
    timeout=300,
)


def call(method: str, route: str, **options: Any) -> Any:
    response = client.request(method, route, **options)
    if response.is_error:
        sys.exit(response.json()["detail"])
    return response.json()


def upload(route: str, folder: str, **form: Any) -> None:
    paths = sorted(path for path in Path(folder).iterdir() if path.is_file())
    for start in range(0, len(paths), BATCH):
        files = [("files", (path.name, path.read_bytes())) for path in paths[start : start + BATCH]]
        for result in call("POST", route, data=form, files=files)["results"]:
            if result["verdict"] == "refused":
                print(result["message"])


def finish(job: Any) -> Any:
    while job["state"] in ("queued", "running"):
        time.sleep(0.5)
        job = call("GET", f"jobs/{job['id']}")
    if job["state"] != "done":
        sys.exit(job["error"] or "The job was canceled.")
    return job["result"]


# 1. Photos come in with their consent, and the masks that exist as final labels.
upload("imports/photos", photos, consent=["label", "train"], consent_ref="Consent form v1")
upload("imports/labels", masks, standing="final", question=QUESTION)

# 2. One request freezes a dataset, trains, scores, and makes the model live.
trained = finish(call("POST", "models", json={"target": QUESTION, "budget": "quick"}))
model = call("GET", f"models/{trained['model']}")
if model["test"]:
    dice = model["test"]["metrics"]["dice"]
    print("Test Dice {value:.3f} ({low:.3f} to {high:.3f}), {n} patients".format(**dice))
print(*model["cautions"], model["notice"], sep="\n")

# 3. The live model proposes masks for the other photos.
for job in call("GET", "jobs", params={"kind": "propose", "page_size": 1})["results"]:
    finish(job)

# 4. An annotator answers. A person would look first: this takes one proposal as it is.
while assignments := call("POST", "queue")["assignments"]:
    route, (ask,) = f"assignments/{assignments[0]['id']}", assignments[0]["asks"]
    if ask["proposal"]:
        reply = {"question": QUESTION, "answer": ask["proposal"]["answer"], "revision": 0}
        call("POST", f"{route}/readings", json={"replies": [reply], "count": 0})
        break
    call("POST", f"{route}/skip", json={"count": 0})  # Test patients have no proposal.

# 5. The next dataset holds that answer.
dataset = call("POST", "datasets", json={"target": QUESTION})
print(f"Labels: {model['trained_on']['photos']} before, {dataset['photos']} now")
