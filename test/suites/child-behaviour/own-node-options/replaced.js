process.execve?.(process.execPath, ['node', 'agent.js'])
// Only a Node without execve gets here.
await import('./agent.js')
