# The conda package. It holds the programs that ./dev built and tested, as stage.js lays them out.
package:
  name: quern
  version: ${{ env.get("QUERN_VERSION") }}

build:
  script: cp -a "$RECIPE_DIR/files/." "$PREFIX"
  dynamic_linking:
    binary_relocation: false

requirements:
  # stage.js fills this in, from the libraries that the programs name.
  run: []

about:
  summary: A MapReduce engine for event data, with queries in JavaScript
  license: MIT
  license_file:
    - files/share/quern/LICENSE
    - files/share/quern/THIRD_PARTY_NOTICES.txt
