const answer = await fetch(`${process.env.VENDOR}/v1/chat/completions`, { method: 'POST', body: '{"model":"gpt-5"}' })
await answer.json()
