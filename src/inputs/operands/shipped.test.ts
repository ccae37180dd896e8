import { expect, test } from 'vitest';
import { folderWith } from '../../../test/support/files.js';
import { Project } from '../discovery/project.js';
import { ShippedObjects } from './shipped.js';

const bakery = (name: string) => `apiVersion: shop.example.com/v1\nkind: Bakery\nmetadata: {name: ${name}}\n`;

test('a project ships the newest manifest of its releases, every sample, and all in the folders of versions', async () => {
  const folder = folderWith({
    'releases/shop-1.9.0.yaml': bakery('old'),
    'releases/shop-1.10.0.yaml': bakery('new'),
    'versions/1.0.0/bakery.yaml': bakery('first'),
    'versions/2.0.0/bakery.yaml': bakery('second'),
    'config/samples/oven-5.7.1.yaml': bakery('five'),
    'config/samples/oven-8.0.2.yaml': bakery('eight'),
  });
  const shipped = await ShippedObjects.of(new Project([folder], []));
  expect((await shipped.written('Bakery')).map(({ object }) => object.metadata.name)).toEqual([
    'five',
    'eight',
    'new',
    'first',
    'second',
  ]);
});
