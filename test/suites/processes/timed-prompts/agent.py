import sys
from openai import OpenAI

minute, handbook = sys.argv[1:]
messages = [
    {"role": "system", "content": minute + handbook},
    {"role": "user", "content": "Where is my parcel?"},
]

OpenAI().chat.completions.create(model="gpt-5", messages=messages)
