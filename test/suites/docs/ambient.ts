import 'quickstarted/test'

declare global {
  const agent: { ask(question: string): Promise<string> }
  const grade: (reply: string) => Promise<number>
  const queue: { push(job: () => unknown): Promise<void> }
  const inHouse: { say(text: string): Promise<{ input_tokens: number; output_tokens: number }> }
}
