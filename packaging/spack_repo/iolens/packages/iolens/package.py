from pathlib import Path

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Iolens(CMakePackage):
    """Finds the kinds of I/O workload in a supercomputer's Darshan logs."""

    # The clone that this recipe lies in.
    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    variant("mpi", default=False, description="Also build iolens-mpi")

    conflicts("%gcc@:15")

    depends_on("c", type="build")
    depends_on("cmake@4.4:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("awk", type="build")

    depends_on("bzip2")
    depends_on("jansson@2.13:")
    depends_on("libarchive")
    depends_on("libcsv")
    depends_on("libdeflate")
    depends_on("libtool", type="link")  # For libltdl.
    depends_on("libyaml")
    depends_on("mpi", when="+mpi")
    depends_on("netlib-lapack")
    depends_on("sqlite")
    depends_on("zlib-api")

    def cmake_args(self) -> list:
        return [self.define("BUILD_TESTING", False), self.define_from_variant("IOLENS_MPI", "mpi")]
