// What the test projects call a model with.
export const VENDOR = process.env.VENDOR

const { setTimeout } = globalThis
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

export const post = (path, body, init) =>
  fetch(path.startsWith('http') ? path : VENDOR + path, { method: 'POST', body: JSON.stringify(body), ...init })

/** `how` is a word that tells the vendor how to behave, such as `hang` or `429`. */
export async function ask(prompt = 'hello', { how, model = 'gpt-5', ...more } = {}) {
  const response = await post(`${how ? `/${how}` : ''}/v1/chat/completions`, {
    model,
    messages: [{ role: 'user', content: prompt }],
    ...more,
  })
  const text = await response.text()
  if (!response.ok) throw new Error(`${response.status} ${JSON.parse(text).error.message}`)
  return more.stream ? text : JSON.parse(text).choices[0].message.content
}

/** An agent that never stops, and swallows every error. */
export async function askForEver(prompt, options) {
  for (;;) await ask(prompt, options).catch(() => {})
}

/** A test's options, with these budgets. */
export const limits = (budgets, more = {}) => ({ ...more, meta: { quickstarted: { budgets } } })

/** Cases for `ab`, with the ids 0, 1, 2 and so on. */
export const numberedCases = (count) => Array.from({ length: count }, (_, id) => ({ id }))
