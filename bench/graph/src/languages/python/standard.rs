//! The names of Python's standard library.

use std::sync::LazyLock;

use crate::source::{Name, NameSet};

pub fn is_module(name: Name) -> bool {
    static NAMES: LazyLock<NameSet> = LazyLock::new(|| names(MODULES));
    NAMES.contains(&name)
}

pub fn is_builtin(name: Name) -> bool {
    static NAMES: LazyLock<NameSet> = LazyLock::new(|| names(BUILTINS));
    NAMES.contains(&name)
}

/// Whether strings, numbers or the built-in collections have such a method.
pub fn is_builtin_method(name: Name) -> bool {
    static NAMES: LazyLock<NameSet> = LazyLock::new(|| names(METHODS));
    NAMES.contains(&name)
}

/// Whether every class has such a method, or may be expected to.
pub fn is_object_method(name: Name) -> bool {
    static NAMES: LazyLock<NameSet> = LazyLock::new(|| names(OBJECT_METHODS));
    NAMES.contains(&name)
}

fn names(list: &str) -> NameSet {
    list.split_whitespace().map(Name::new).collect()
}

const MODULES: &str = "\
    __future__ _thread abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit \
    audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop \
    collections colorsys compileall compression concurrent configparser contextlib contextvars copy copyreg crypt \
    csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum \
    errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass \
    gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib inspect io \
    ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes \
    mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator \
    optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath \
    pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib \
    resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal site smtpd smtplib sndhdr \
    socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics string stringprep \
    struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile termios textwrap this \
    threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo types \
    typing typing_extensions unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg \
    winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo";

const BUILTINS: &str = "\
    ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError BrokenPipeError \
    BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError ConnectionRefusedError \
    ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError Exception \
    ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError \
    ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError \
    KeyboardInterrupt LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplemented \
    NotImplementedError OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError \
    PythonFinalizationError RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning \
    StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError TimeoutError \
    TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError \
    UnicodeWarning UserWarning ValueError Warning WindowsError ZeroDivisionError __import__ abs aiter all anext any \
    ascii bin bool breakpoint bytearray bytes callable chr classmethod compile complex copyright credits delattr \
    dict dir divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash help hex id \
    input int isinstance issubclass iter len license list locals map max memoryview min next object oct open ord pow \
    print property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type \
    vars zip";

const METHODS: &str = "\
    add append appendleft as_integer_ratio bit_count bit_length capitalize casefold center clear conjugate copy \
    count decode denominator difference difference_update discard elements encode endswith expandtabs extend \
    extendleft find format format_map from_bytes fromhex fromkeys get hex imag index insert intersection \
    intersection_update is_integer isalnum isalpha isascii isdecimal isdigit isdisjoint isidentifier islower \
    isnumeric isprintable isspace issubset issuperset istitle isupper items join keys ljust lower lstrip maketrans \
    maxlen most_common move_to_end numerator partition pop popitem popleft real remove removeprefix removesuffix \
    replace reverse rfind rindex rjust rotate rpartition rsplit rstrip setdefault sort split splitlines startswith \
    strip subtract swapcase symmetric_difference symmetric_difference_update title to_bytes total translate union \
    update upper values zfill";

const OBJECT_METHODS: &str = "\
    __delattr__ __dir__ __eq__ __format__ __ge__ __getattribute__ __getstate__ __gt__ __hash__ __init__ \
    __init_subclass__ __le__ __lt__ __ne__ __new__ __reduce__ __reduce_ex__ __repr__ __setattr__ __sizeof__ __str__ \
    __subclasshook__";
