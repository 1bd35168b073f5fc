# Checked 2026-12 against https://huggingface.co/docs/hub/repositories-licenses. The card of every bundle
# gives Hugging Face's id, or `other`.
CC0-1.0: {name: Creative Commons Zero 1.0 Universal, huggingface: cc0-1.0}
CC-BY-2.0: {name: Creative Commons Attribution 2.0, huggingface: cc-by-2.0}
CC-BY-2.5: {name: Creative Commons Attribution 2.5, huggingface: cc-by-2.5}
CC-BY-3.0: {name: Creative Commons Attribution 3.0, huggingface: cc-by-3.0}
CC-BY-4.0: {name: Creative Commons Attribution 4.0, huggingface: cc-by-4.0}
CC-BY-SA-3.0: {name: Creative Commons Attribution-ShareAlike 3.0, huggingface: cc-by-sa-3.0}
CC-BY-SA-4.0: {name: Creative Commons Attribution-ShareAlike 4.0, huggingface: cc-by-sa-4.0}
CC-BY-NC-2.0: {name: Creative Commons Attribution-NonCommercial 2.0, huggingface: cc-by-nc-2.0}
CC-BY-NC-3.0: {name: Creative Commons Attribution-NonCommercial 3.0, huggingface: cc-by-nc-3.0}
CC-BY-NC-4.0: {name: Creative Commons Attribution-NonCommercial 4.0, huggingface: cc-by-nc-4.0}
CC-BY-ND-4.0: {name: Creative Commons Attribution-NoDerivatives 4.0, huggingface: cc-by-nd-4.0}
CC-BY-NC-ND-3.0: {name: Creative Commons Attribution-NonCommercial-NoDerivatives 3.0, huggingface: cc-by-nc-nd-3.0}
CC-BY-NC-ND-4.0: {name: Creative Commons Attribution-NonCommercial-NoDerivatives 4.0, huggingface: cc-by-nc-nd-4.0}
CC-BY-NC-SA-2.0: {name: Creative Commons Attribution-NonCommercial-ShareAlike 2.0, huggingface: cc-by-nc-sa-2.0}
CC-BY-NC-SA-3.0: {name: Creative Commons Attribution-NonCommercial-ShareAlike 3.0, huggingface: cc-by-nc-sa-3.0}
CC-BY-NC-SA-4.0: {name: Creative Commons Attribution-NonCommercial-ShareAlike 4.0, huggingface: cc-by-nc-sa-4.0}
CDLA-Permissive-1.0: {name: Community Data License Agreement Permissive 1.0, huggingface: cdla-permissive-1.0}
CDLA-Permissive-2.0: {name: Community Data License Agreement Permissive 2.0, huggingface: cdla-permissive-2.0}
CDLA-Sharing-1.0: {name: Community Data License Agreement Sharing 1.0, huggingface: cdla-sharing-1.0}
C-UDA-1.0: {name: Computational Use of Data Agreement 1.0, huggingface: c-uda}
ODC-By-1.0: {name: Open Data Commons Attribution License 1.0, huggingface: odc-by}
ODbL-1.0: {name: Open Data Commons Open Database License 1.0, huggingface: odbl}
PDDL-1.0: {name: Open Data Commons Public Domain Dedication and License 1.0, huggingface: pddl}
etalab-2.0: {name: Etalab Open License 2.0, huggingface: etalab-2.0}
MIT: {name: MIT License, huggingface: mit}
Apache-2.0: {name: Apache License 2.0, huggingface: apache-2.0}
BSD-2-Clause: {name: BSD 2-Clause License, huggingface: bsd-2-clause}
BSD-3-Clause: {name: BSD 3-Clause License, huggingface: bsd-3-clause}
MPL-2.0: {name: Mozilla Public License 2.0, huggingface: mpl-2.0}
Unlicense: {name: The Unlicense, huggingface: unlicense}
GPL-2.0-only: {name: GNU General Public License 2.0 only, huggingface: gpl-2.0}
GPL-2.0-or-later: {name: GNU General Public License 2.0 or later, huggingface: gpl-2.0}
GPL-3.0-only: {name: GNU General Public License 3.0 only, huggingface: gpl-3.0}
GPL-3.0-or-later: {name: GNU General Public License 3.0 or later, huggingface: gpl-3.0}
LGPL-3.0-only: {name: GNU Lesser General Public License 3.0 only, huggingface: lgpl-3.0}
LGPL-3.0-or-later: {name: GNU Lesser General Public License 3.0 or later, huggingface: lgpl-3.0}
AGPL-3.0-only: {name: GNU Affero General Public License 3.0 only, huggingface: agpl-3.0}
AGPL-3.0-or-later: {name: GNU Affero General Public License 3.0 or later, huggingface: agpl-3.0}
