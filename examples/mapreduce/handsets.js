// How many handsets of each platform are in the building? The survey has a line for each floor.
const PLATFORMS = ["Android", "BlackBerry", "iOS", "Symbian", "webOS", "Windows Phone"];

function countFloor(floor, emit) {
  for (const suite of floor.suites) {
    for (const platform of PLATFORMS) {
      const count = suite.handsets.filter((handset) => handset === platform).length;
      if (count > 0) emit(platform, count);
    }
  }
}

function add(platform, counts) {
  let total = 0;
  for (const count of counts) total += count;
  return total;
}

function main() {
  return quern.files("examples/mapreduce/building.jsonl").mapReduce({
    map: countFloor,
    combine: add,
    reduce: add,
    partitions: 3,
    partitionBy: (platform) => PLATFORMS.indexOf(platform) % 3,
  });
}
