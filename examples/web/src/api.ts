export async function order(id: string): Promise<unknown> {
  const response = await fetch(`/orders/${encodeURIComponent(id)}`);
  return response.json();
}
