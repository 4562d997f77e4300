import { openai } from './clients.js'
import { ARTICLES } from './shop.js'

/** A sub-agent on a cheaper model. It finds the help article that fits a question, and answers from it. */
export async function askPolicyAgent(question: string): Promise<string> {
  const { data } = await openai.embeddings.create({
    model: 'text-embedding-3-small',
    input: [question, ...ARTICLES],
    encoding_format: 'float',
  })
  const [asked = [], ...articles] = data.map(({ embedding }) => embedding)
  const scores = articles.map((vector) => vector.reduce((sum, value, at) => sum + value * (asked[at] ?? 0), 0))

  const stream = await openai.chat.completions.create({
    model: 'gpt-5-mini',
    stream: true,
    stream_options: { include_usage: true },
    messages: [
      { role: 'system', content: `Answer from this article alone.\n${ARTICLES[scores.indexOf(Math.max(...scores))]}` },
      { role: 'user', content: question },
    ],
  })
  let answer = ''
  for await (const chunk of stream) answer += chunk.choices[0]?.delta.content ?? ''
  return answer
}
