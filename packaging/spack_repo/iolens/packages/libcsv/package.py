from spack.package import depends_on, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class Libcsv(AutotoolsPackage):
    """A CSV parser in C, which iolens needs and Spack's own repository lacks."""

    homepage = "https://sourceforge.net/projects/libcsv/"
    url = "https://downloads.sourceforge.net/project/libcsv/libcsv/libcsv-3.0.3/libcsv-3.0.3.tar.gz"

    version("3.0.3", sha256="d9c0431cb803ceb9896ce74f683e6e5a0954e96ae1d9e4028d6e0f967bebd7e4")

    depends_on("c", type="build")
