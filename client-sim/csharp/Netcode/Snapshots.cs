#nullable enable
using System;
using System.Buffers;
using System.Buffers.Binary;
using System.Runtime.InteropServices;
using System.Text;

namespace Lockstep.Netcode
{
    /// <summary>Where a game writes bytes or text, in as many pieces as it likes. Numbers take 32
    /// bits, little-endian, as a schema expects. Lockstep reuses it after the call.</summary>
    public sealed class Sink : IBufferWriter<byte>
    {
        byte[] buffer = Array.Empty<byte>();
        int size;

        /// <summary>All that has been written.</summary>
        public ReadOnlySpan<byte> Written => buffer.AsSpan(0, size);

        /// <summary>Appends a number.</summary>
        public void Write(uint value) => BinaryPrimitives.WriteUInt32LittleEndian(Extend(4), value);

        /// <inheritdoc cref="Write(uint)"/>
        public void Write(int value) => Write(unchecked((uint)value));

        /// <summary>Appends the numbers, but not their count.</summary>
        public void Write(ReadOnlySpan<uint> values)
        {
            Span<byte> bytes = Extend(4 * values.Length);
            for (int i = 0; i < values.Length; i++)
                BinaryPrimitives.WriteUInt32LittleEndian(bytes.Slice(4 * i), values[i]);
        }

        /// <inheritdoc cref="Write(ReadOnlySpan{uint})"/>
        public void Write(ReadOnlySpan<int> values) => Write(MemoryMarshal.Cast<int, uint>(values));

        /// <summary>Appends the bytes, but not their count.</summary>
        public void Write(ReadOnlySpan<byte> bytes) => bytes.CopyTo(Extend(bytes.Length));

        /// <summary>Appends text as UTF-8, with no terminator.</summary>
        public void Write(ReadOnlySpan<char> text) =>
            Advance(Encoding.UTF8.GetBytes(text, GetSpan(Encoding.UTF8.GetMaxByteCount(text.Length))));

        /// <summary>Forgets what was written, and keeps the memory.</summary>
        public void Clear() => size = 0;

        /// <inheritdoc/>
        public Span<byte> GetSpan(int sizeHint = 0) => Reserve(sizeHint).AsSpan(size);

        /// <inheritdoc/>
        public Memory<byte> GetMemory(int sizeHint = 0) => Reserve(sizeHint).AsMemory(size);

        /// <inheritdoc/>
        public void Advance(int count)
        {
            if (count < 0 || count > buffer.Length - size)
                throw new ArgumentOutOfRangeException(nameof(count));
            size += count;
        }

        byte[] Reserve(int count)
        {
            int needed = checked(size + Math.Max(count, 1));
            if (needed > buffer.Length)
                Array.Resize(ref buffer, Math.Max(needed, 2 * buffer.Length));
            return buffer;
        }

        Span<byte> Extend(int count)
        {
            Span<byte> bytes = Reserve(count).AsSpan(size, count);
            size += count;
            return bytes;
        }
    }

    /// <summary>Reads what a <see cref="Sink"/> was given. Past the end it gives zeros, so read
    /// straight through and check <see cref="IsDone"/> once. Pass it on by <c>ref</c>.</summary>
    public ref struct SnapshotReader
    {
        ReadOnlySpan<byte> rest;
        bool wasShort;

        /// <summary>Starts at the first byte.</summary>
        public SnapshotReader(ReadOnlySpan<byte> snapshot)
        {
            rest = snapshot;
            wasShort = false;
        }

        /// <summary>False after a read past the end, and while bytes are left.</summary>
        public readonly bool IsDone => !wasShort && rest.IsEmpty;

        /// <summary>The next number.</summary>
        public uint ReadUInt32() =>
            BinaryPrimitives.TryReadUInt32LittleEndian(Take(4), out uint value) ? value : 0;

        /// <inheritdoc cref="ReadUInt32"/>
        public int ReadInt32() => unchecked((int)ReadUInt32());

        /// <summary>Fills the span with the next values.</summary>
        public void Read(Span<uint> values)
        {
            for (int i = 0; i < values.Length; i++)
                values[i] = ReadUInt32();
        }

        /// <inheritdoc cref="Read(Span{uint})"/>
        public void Read(Span<int> values) => Read(MemoryMarshal.Cast<int, uint>(values));

        /// <inheritdoc cref="Read(Span{uint})"/>
        public void Read(Span<byte> bytes)
        {
            ReadOnlySpan<byte> taken = Take(bytes.Length);
            taken.CopyTo(bytes);
            bytes.Slice(taken.Length).Clear();
        }

        ReadOnlySpan<byte> Take(int count)
        {
            wasShort |= count > rest.Length;
            if (wasShort)
                return default;
            ReadOnlySpan<byte> taken = rest.Slice(0, count);
            rest = rest.Slice(count);
            return taken;
        }
    }
}
