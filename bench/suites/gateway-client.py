"""The same calls and turns as gateway-client.js, through Python's `openai`."""

import os
import sys
import time
from urllib.request import urlopen

from openai import OpenAI

WARM_UP_TURNS = 10
TIMED_TURNS = 30

url, calls_per_turn = sys.argv[1], int(sys.argv[3])
client = OpenAI(api_key="dummy", base_url=url)
messages = [{"role": "user", "content": "Can I return this? " * 50}]

timed = 0
for turn in range(WARM_UP_TURNS + TIMED_TURNS):
    urlopen(os.environ["TURNS"] + "/turn").read()
    start = time.perf_counter()
    for _ in range(calls_per_turn):
        client.chat.completions.create(model="gpt-5", messages=messages)
    if turn >= WARM_UP_TURNS:
        timed += time.perf_counter() - start
urlopen(os.environ["TURNS"] + "/done").read()
print(f"timed={1000 * timed / (TIMED_TURNS * calls_per_turn)}")
