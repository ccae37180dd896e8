/** Maps items through an asynchronous job, so many at a time. */
export async function inParallel(items, width, job) {
  const results = [];
  const queue = items.entries();
  const work = async () => {
    for (const [index, item] of queue) results[index] = await job(item, index);
  };
  await Promise.all(Array.from({ length: width }, work));
  return results;
}
