#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Lockstep.Netcode.Interop
{
    /// <summary>Objects that the library holds as pointers.</summary>
    static class Handles
    {
        public static IntPtr To(object target) => GCHandle.ToIntPtr(GCHandle.Alloc(target));

        public static object? Target(IntPtr handle) =>
            handle == IntPtr.Zero ? null : GCHandle.FromIntPtr(handle).Target;

        /// <summary>Disposes of the object too, if it can be.</summary>
        public static void Free(IntPtr handle)
        {
            var target = Target(handle) as IDisposable;
            GCHandle.FromIntPtr(handle).Free();
            target?.Dispose();
        }
    }

    /// <summary>Native memory that is all freed at once.</summary>
    sealed unsafe class Arena : IDisposable
    {
        readonly List<IntPtr> blocks = new List<IntPtr>();

        /// <summary>Zeroed items; null for none.</summary>
        public T* Allocate<T>(int count) where T : unmanaged
        {
            if (count == 0)
                return null;
            IntPtr block = Marshal.AllocHGlobal(count * sizeof(T));
            blocks.Add(block);
            new Span<byte>((void*)block, count * sizeof(T)).Clear();
            return (T*)block;
        }

        /// <summary>The text as a C string; null for null.</summary>
        public byte* Add(string? text)
        {
            if (text == null)
                return null;
            if (text.Contains('\0'))
                throw new ArgumentException("Lockstep takes no text with a NUL character in it.");
            int size = Encoding.UTF8.GetByteCount(text);
            byte* bytes = Allocate<byte>(size + 1);
            Encoding.UTF8.GetBytes(text, new Span<byte>(bytes, size));
            return bytes;
        }

        public void Dispose()
        {
            foreach (IntPtr block in blocks)
                Marshal.FreeHGlobal(block);
            blocks.Clear();
        }
    }

    /// <summary>Strings as C strings, each converted only once.</summary>
    sealed unsafe class CStringCache : IDisposable
    {
        readonly Dictionary<string, IntPtr> known = new Dictionary<string, IntPtr>();
        readonly Arena arena = new Arena();

        public int Count => known.Count;

        public byte* Of(string? text)
        {
            text ??= "";
            if (!known.TryGetValue(text, out IntPtr bytes))
                known[text] = bytes = (IntPtr)arena.Add(text);
            return (byte*)bytes;
        }

        /// <summary>Frees them all. It can be used again.</summary>
        public void Dispose()
        {
            known.Clear();
            arena.Dispose();
        }
    }

    /// <summary>C strings as strings, so that one which comes again makes no garbage.</summary>
    sealed unsafe class StringCache
    {
        public const int Capacity = 4096;

        readonly Dictionary<ulong, (byte[] Bytes, string Text)> known = new Dictionary<ulong, (byte[], string)>();

        /// <summary>For text that is not worth keeping.</summary>
        public static string Decode(byte* text) => Encoding.UTF8.GetString(BytesOf(text));

        public string Of(byte* text)
        {
            ReadOnlySpan<byte> bytes = BytesOf(text);
            if (bytes.IsEmpty)
                return "";
            ulong hash = Fnv1a(bytes);
            if (known.TryGetValue(hash, out var entry) && bytes.SequenceEqual(entry.Bytes))
                return entry.Text;
            if (known.Count == Capacity)
                known.Clear();
            return (known[hash] = (bytes.ToArray(), Encoding.UTF8.GetString(bytes))).Text;
        }

        static ReadOnlySpan<byte> BytesOf(byte* text)
        {
            int size = 0;
            while (text != null && text[size] != 0)
                size++;
            return new ReadOnlySpan<byte>(text, size);
        }

        static ulong Fnv1a(ReadOnlySpan<byte> bytes)
        {
            ulong hash = 14695981039346656037;
            foreach (byte next in bytes)
                hash = unchecked((hash ^ next) * 1099511628211);
            return hash;
        }
    }
}
