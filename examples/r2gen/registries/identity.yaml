# This person is invented, which is why this file is committed. Keep your own out of git.
people:
  - name: Odalys Brennerquist
