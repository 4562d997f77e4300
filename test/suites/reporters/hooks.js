export const onTestRunEnd = () => console.log('from a module')
