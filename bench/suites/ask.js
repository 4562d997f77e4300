const body = JSON.stringify({ model: 'gpt-5', messages: [{ role: 'user', content: 'Can I return this?' }] })

export async function ask(vendor = process.env.VENDOR) {
  const answer = await fetch(`${vendor}/v1/chat/completions`, { method: 'POST', body })
  return answer.text()
}
